"""Putting markup back: each pair around the words that its own words became, and always nested as it was.

Pairs are placed from the outside in. Each takes the heaviest run of its own words within its parent's, so none
can overlap. A gap is a place between two characters, white space not counted. The steps share one example:

    a <b>red</b> car     the pieces are at the source's gaps 1 and 4
    une voiture rouge    "rouge" comes from "red", so they go to the translation's gaps 10 and 15
"""

from typing import NamedTuple

from tf_mumt.formatting.extraction import SEPARATOR, Markup
from tf_mumt.formatting.nesting import DEEPEST, ROOT, Tree, nest
from tf_mumt.formatting.operations import Ragged, TextOperations
from tf_mumt.formatting.words import Characters, characters_of
from tf_mumt.smt.decoder.operations import Array

WIDEST_HOLE = 3  # words from outside a pair that may stand between two of its own
_RANKS = 4 * (DEEPEST + 2)  # more than the ranks' range


class _Side(NamedTuple):
    characters: Characters  # their rows are lines
    line_starts: Array  # [lines + 1], as gaps

    def around(self, ops: TextOperations, lines: Array) -> tuple[Array, Array]:
        """The first gap and the last of each of these lines."""
        return ops.take(self.line_starts, lines), ops.take(self.line_starts, lines + 1)


class _Placed(NamedTuple):
    """The first three are by piece; a pair's are at its opener. Each is -1 until its level is placed."""

    starts: Array
    stops: Array  # the same as its start, for what encloses no word
    ranks: Array  # its order among the pieces in one gap
    owners: Array  # the innermost pair so far around each character of the translations


def put_back(
    ops: TextOperations, markup: Markup, plain: Array, translations: Array, origins: Ragged
) -> Array:
    """`translations` have the lines of the `plain` texts, and `origins` are their characters'.

    >>> plain, markup = take_out(ops, ops.strings(["a <b>red</b> car"]))
    >>> origins = Ragged.of([[0] * 3 + [4] * 7 + [1] * 5])
    >>> put_back(ops, markup, plain, ops.strings(["une voiture rouge"]), origins)[0]
    'une voiture <b>rouge</b>'
    """
    lines, line_rows = ops.split(translations, "\n")
    text = ops.to_codes(lines)
    source_text = ops.to_codes(ops.split(plain, "\n").values)
    sides = [characters_of(ops, each) for each in (source_text, text)]
    source, target = (_Side(side, ops.row_splits(side.rows, ops.size(lines))) for side in sides)
    tree, (line_starts, line_ends) = nest(ops, markup), source.around(ops, markup.lines)
    source_gaps = ops.minimum(line_starts + markup.offsets, line_ends)
    piece_before = ops.last_up_to(source_gaps, ops.range(source.line_starts[-1]))  # by source character
    source_depths = ops.take_or(tree.depths, piece_before, 0)
    sources = _source_characters(ops, source, target, origins, line_rows, ops.size(plain))
    sources = _by_whole_words(ops, sources, source.characters, target.characters, source_depths)
    gaps, ranks = _place(ops, markup, tree, source_gaps, sources, source, target)
    lines = _insert(ops, markup, tree, gaps, ranks, text, target, ops.size(lines))
    return _without_separators(ops, ops.join_lines(lines, line_rows, ops.size(plain)))


def _source_characters(
    ops: TextOperations, source: _Side, target: _Side, origins: Ragged, line_rows: Array, count: Array
) -> Array:
    """Each target character's, counted over all the texts and kept within its line. `origins` count by text."""
    lines = target.characters.rows
    row, first_origins = ops.take(line_rows, lines), ops.row_splits(origins.rows, count)
    first_line = ops.take(ops.row_splits(line_rows, count), row)
    within_text = ops.range(ops.size(lines)) - ops.take(target.line_starts, first_line)
    index = ops.minimum(ops.take(first_origins, row) + within_text, ops.take(first_origins, row + 1) - 1)
    start, end = source.around(ops, lines)
    sources = ops.take(source.line_starts, first_line) + ops.take_or(origins.values, index, 0)
    return ops.clip(sources, start, end - 1)


def _by_whole_words(
    ops: TextOperations, sources: Array, source: Characters, target: Characters, depths: Array
) -> Array:
    """All letters of a translated word get the same source: its source word's first of the most deeply nested.

    So "d<b>og</b>s" gives "<b>Hunde</b>". A copied word keeps its own, and a tag within it stays there.
    """
    words, size = target.words, ops.size(depths) + 1
    differs = ops.take_or(source.codes, sources, -1) != target.codes
    changes = ops.sum_by(differs, words.ids, ops.size(words.firsts))
    from_end = size - 1 - ops.range(size - 1)  # so that of equal depths, the first is the greatest
    greatest = ops.max_by(depths * size + from_end, source.words.ids, ops.size(source.words.firsts))
    deepest = size - 1 - greatest % size
    source_word = ops.take_or(source.words.ids, ops.take(sources, ops.take(words.firsts, words.ids)), -1)
    return ops.where(ops.take(changes, words.ids) == 0, sources, ops.take_or(deepest, source_word, 0))


def _place(
    ops: TextOperations,
    markup: Markup,
    tree: Tree,
    source_gaps: Array,
    sources: Array,
    source: _Side,
    target: _Side,
) -> tuple[Array, Array]:
    """Each piece's gap, and its rank there: closers from the inside out, lone pieces, then openers."""
    count = ops.size(source_gaps)
    index, closes = ops.range(count), tree.steps < 0
    levels = tree.depths + ops.integers(tree.steps <= 0)  # 1 for what no pair encloses
    parents = tree.enclosing(ops, index, levels - 1)
    openers = ops.where(closes, tree.enclosing(ops, index, levels), index)

    def of_parent(values: Array, of_line: Array) -> Array:
        return ops.where(parents == ROOT, of_line, ops.take_or(values, parents, 0))

    # What stood at an edge of its parent, as a bullet does, stays at that edge.
    (source_start, source_end), (start, end) = (side.around(ops, markup.lines) for side in (source, target))
    alone = ops.clip(_gaps_by_neighbours(ops, source_gaps, markup.goes_with_next, sources), start, end)
    is_last = source_gaps == of_parent(ops.max_by(source_gaps, openers, count), source_end)
    alone = ops.where(is_last, end, alone)
    alone = ops.where(source_gaps == of_parent(source_gaps, source_start), start, alone)
    # Those whose partners are in other lines keep their order.
    loose = ops.nonzero((markup.steps != 0) & (tree.steps == 0))
    alone = ops.scatter(alone, loose, ops.take(alone, ops.take(loose, ops.argsort(ops.take(alone, loose)))))

    piece_before = ops.last_up_to(source_gaps, sources)  # by target character, as is the next
    depths = ops.take_or(tree.depths, piece_before, 0)

    def place_level(outer_levels: Array, placed: _Placed) -> _Placed:
        level = outer_levels + 1
        pairs = tree.enclosing(ops, piece_before, ops.where(depths >= level, level, 0))
        pairs = ops.where(ops.take_or(parents, pairs, ROOT) == placed.owners, pairs, ROOT)
        firsts, stops, owners = _heaviest_runs(ops, pairs, target.characters.words.ids, count)

        # What has no words is a point within its parent, and outside its siblings.
        least, most = of_parent(placed.starts, start), of_parent(placed.stops, end)
        point = ops.maximum(ops.clip(alone, least, most), 0)  # deeper parents have no place yet
        sibling = ops.take_or(owners, point, ROOT)
        is_within = (sibling != ROOT) & (sibling == ops.take_or(owners, point - 1, ROOT))
        beside = ops.where(index < sibling, ops.take_or(firsts, sibling, 0), ops.take_or(stops, sibling, 0))
        point = ops.where(is_within, beside, point)
        edge = ops.integers(point == least) - ops.integers(point == most)
        point_rank = ops.where(least == most, of_parent(placed.ranks, 0), 2 * outer_levels * edge)

        has_words, is_due = firsts >= 0, levels == level
        return _Placed(
            ops.where(is_due, ops.where(has_words, firsts, point), placed.starts),
            ops.where(is_due, ops.where(has_words, stops, point), placed.stops),
            ops.where(is_due, ops.where(has_words, 2 * level - 1, point_rank), placed.ranks),
            ops.where(owners != ROOT, owners, placed.owners),
        )

    unset = ops.fill(count, -1)
    placed = _Placed(unset, unset, unset, ops.fill(ops.size(sources), ROOT))
    placed = ops.loop(place_level, placed, ops.max(ops.concat([ops.integers([1]), levels], 0), 0))
    starts, stops, ranks = (ops.take(each, openers) for each in placed[:3])
    return ops.where(closes, stops, starts), ops.where(closes & (starts < stops), -ranks, ranks)


def _gaps_by_neighbours(
    ops: TextOperations, source_gaps: Array, goes_with_next: Array, sources: Array
) -> Array:
    """Each piece's gap, were it alone: before what the next word became, or after what the last one did.

    >>> sources = ops.integers([0] * 3 + [4] * 7 + [1] * 5)
    >>> _gaps_by_neighbours(ops, ops.integers([1, 4]), ops.integers([1, 0]) == 1, sources)
    array([10, 15])
    """
    order = ops.argsort(sources)
    following = ops.search(ops.take(sources, order), source_gaps)
    before_next = ops.where(following < ops.size(order), ops.take_or(order, following, 0), following)
    return ops.where(goes_with_next, before_next, ops.take_or(order, following - 1, -1) + 1)


def _heaviest_runs(
    ops: TextOperations, pairs: Array, words: Array, count: Array
) -> tuple[Array, Array, Array]:
    """From the pair of each character: each pair's first gap and last, or -1, and the pair around each character.

    Below, pair 0 spans a hole of one word, and gives up the word that strayed beyond pair 1's.

    >>> _heaviest_runs(ops, ops.integers([0, ROOT, 0, 1, 0]), ops.range(5), 2)
    (array([0, 3]), array([3, 4]), array([ 0,  0,  0,  1, -1]))
    """
    members = ops.nonzero(pairs != ROOT)
    pair, word = ops.take(pairs, members), ops.take(words, members)
    _, run, heads = ops.runs(ops.is_first(pair) | (word - ops.before(word) > WIDEST_HOLE + 1))
    runs = ops.size(heads)
    pair, firsts, stops = ops.take(pair, heads), ops.take(members, heads), ops.max_by(members, run, runs) + 1
    merit = ops.count_by(run, runs) * runs - ops.range(runs)  # of equal weights, the first
    chosen = ops.nonzero(merit == ops.take(ops.max_by(merit, pair, count), pair))
    pair, firsts, stops = (ops.take(each, chosen) for each in (pair, firsts, stops))
    every = ops.range(ops.size(pairs))
    latest = ops.last_up_to(firsts, every)
    owners = ops.where(every < ops.take_or(stops, latest, 0), ops.take_or(pair, latest, ROOT), ROOT)
    return ops.max_by(firsts, pair, count), ops.max_by(stops, pair, count), owners


def _insert(
    ops: TextOperations,
    markup: Markup,
    tree: Tree,
    gaps: Array,
    ranks: Array,
    text: Ragged,
    target: _Side,
    count: Array,
) -> Array:
    """The lines, with each piece before or after the white space of its gap: "voiture <b>", but "rouge</b> "."""
    # A line's last gap is the next line's first, so a gap plus its line tells the two apart.
    order = ops.argsort((gaps + markup.lines) * _RANKS + ranks)
    texts, _, _, lines, _, after_space, goes_with_next = (ops.gather(each, order) for each in markup)
    gaps, steps = ops.take(gaps, order), ops.take(tree.steps, order)
    opens_line, ends_line = (gaps == edge for edge in target.around(ops, lines))
    line_splits, solid = ops.row_splits(text.rows, count), target.characters.places
    left = ops.where(opens_line, ops.take(line_splits, lines), ops.take_or(solid, gaps - 1, 0) + 1)
    right = ops.where(ends_line, ops.take(line_splits, lines + 1), ops.take_or(solid, gaps, 0))
    places = ops.where(ops.running_sum(goes_with_next, gaps + lines) > 0, right, left)

    # One that stood apart, as a word does, must not touch the word before.
    stood_apart = after_space & (steps == 0) & (ops.running_sum(after_space, gaps + lines) == 1)
    touches = (left == right) & ~opens_line & ops.matches(texts, r"(?s)[^\s\p{Zs}].*")
    codes, piece = ops.to_codes(ops.where(stood_apart & touches, " " + texts, texts))
    # The text's characters get odd keys, and a piece's the even one before its place.
    keys = [2 * (ops.range(ops.size(text.rows)) + text.rows) + 1, 2 * ops.take(places + lines, piece)]
    order = ops.argsort(ops.concat(keys, 0))
    codes, rows = ops.concat([text.values, codes], 0), ops.concat([text.rows, ops.take(lines, piece)], 0)
    return ops.from_codes(ops.take(codes, order), ops.take(rows, order), count)


def _without_separators(ops: TextOperations, texts: Array) -> Array:
    """Less the spaces and line feeds that only stood for markup, such as the one after <br>."""
    codes, rows = ops.to_codes(texts)
    follows = (ops.before(codes) == ord(SEPARATOR)) & ~ops.is_first(rows)
    kept = ops.nonzero((codes != ord(SEPARATOR)) & ~(follows & ((codes == ord(" ")) | (codes == ord("\n")))))
    return ops.from_codes(ops.take(codes, kept), ops.take(rows, kept), ops.size(texts))
