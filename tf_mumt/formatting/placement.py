"""Putting markup back: each pair around the words that its own words became, and always nested as it was.

Pairs are placed from the outside in. Each takes the heaviest run of its own words within its parent's, so none
can overlap. A gap is a place between two characters of the translations, white space not counted.
"""

from typing import NamedTuple

from tf_mumt.formatting.extraction import SEPARATOR, Markup
from tf_mumt.formatting.nesting import DEEPEST, ROOT, Tree, nest
from tf_mumt.formatting.operations import Flat, TextOperations
from tf_mumt.formatting.words import Characters, characters_of
from tf_mumt.smt.decoder.operations import Array

WIDEST_HOLE = 3  # words from outside a pair that may stand between two of its own
_RANKS = 4 * (DEEPEST + 2)


class _Side(NamedTuple):
    characters: Characters  # by line
    bounds: Array  # [lines + 1]


def put_back(ops: TextOperations, markup: Markup, plain: Array, translations: Array, origins: Flat) -> Array:
    """`translations` have the lines of the `plain` texts, and `origins` are their characters'."""
    count = ops.size(plain)
    lines, line_rows = ops.split(translations, "\n")
    text = ops.codes(lines)
    source, target = (
        _Side(side, ops.bounds(side.rows, ops.size(lines)))
        for side in (characters_of(ops, each) for each in (ops.codes(ops.split(plain, "\n").values), text))
    )
    tree = nest(ops, markup)
    places = ops.minimum(
        ops.take(source.bounds, markup.lines) + markup.offsets, ops.take(source.bounds, markup.lines + 1)
    )
    depths = ops.take_or(tree.depths, ops.search(places, ops.range(source.bounds[-1]) + 1) - 1, 0)
    sources = _sources(ops, source, target, origins, line_rows, count, depths)
    gaps, ranks = _place(ops, markup, tree, places, sources, source, target)
    lines = _insert(ops, markup, tree, gaps, ranks, text, target, ops.size(lines))
    joined = ops.join(ops.where(ops.opens(line_rows), lines, "\n" + lines), line_rows, count)
    return _without_separators(ops, joined)


def _without_separators(ops: TextOperations, texts: Array) -> Array:
    """Less the spaces and line feeds that only stood for markup."""
    codes, rows = ops.codes(texts)
    follows = (ops.before(codes) == ord(SEPARATOR)) & ~ops.opens(rows)
    kept = ops.nonzero((codes != ord(SEPARATOR)) & ~(follows & ((codes == ord(" ")) | (codes == ord("\n")))))
    return ops.spell(ops.take(codes, kept), ops.take(rows, kept), ops.size(texts))


def _sources(
    ops: TextOperations,
    source: _Side,
    target: _Side,
    origins: Flat,
    line_rows: Array,
    count: Array,
    depths: Array,
) -> Array:
    """Each target character's source character. A translated word has one for all: the most deeply nested."""
    ours, theirs = target.characters, source.characters
    first_lines, given = ops.bounds(line_rows, count), ops.bounds(origins.rows, count)
    row = ops.take(line_rows, ours.rows)
    first_line = ops.take(first_lines, row)
    index = ops.range(ops.size(row)) - ops.take(target.bounds, first_line) + ops.take(given, row)
    offsets = ops.take_or(origins.values, ops.minimum(index, ops.take(given, row + 1) - 1), 0)
    found = ops.clip(
        ops.take(source.bounds, first_line) + offsets,
        ops.take(source.bounds, ours.rows),
        ops.take(source.bounds, ours.rows + 1) - 1,
    )
    changes = ops.sums(ops.take_or(theirs.codes, found, -1) != ours.codes, ours.words, ops.size(ours.starts))
    size = ops.size(depths) + 1
    deepest = (
        size
        - 1
        - ops.maxima(depths * size + size - 1 - ops.range(size - 1), theirs.words, ops.size(theirs.starts))
        % size
    )
    word = ops.take_or(theirs.words, ops.take(found, ops.take(ours.starts, ours.words)), -1)
    return ops.where(ops.take(changes, ours.words) == 0, found, ops.take_or(deepest, word, 0))


def _place(
    ops: TextOperations,
    markup: Markup,
    tree: Tree,
    places: Array,
    sources: Array,
    source: _Side,
    target: _Side,
) -> tuple[Array, Array]:
    """Each piece's gap, and its rank among the pieces there."""
    count, size = ops.size(places), ops.size(sources)
    index, closes = ops.range(count), tree.steps < 0
    levels = tree.depths + ops.integers(tree.steps <= 0)
    parents = tree.enclosing(ops, index, levels - 1)
    own = ops.where(closes, tree.enclosing(ops, index, levels), index)
    ends = ops.maxima(places, own, count)  # in the source

    def of_parent(values: Array, of_line: Array) -> Array:
        return ops.where(parents == ROOT, of_line, ops.take_or(values, parents, 0))

    line_starts, line_ends = (ops.take(target.bounds, markup.lines + each) for each in (0, 1))
    wishes = _wishes(ops, markup, places, sources, line_starts, line_ends)
    wishes = ops.where(
        places == of_parent(ends, ops.take(source.bounds, markup.lines + 1)), line_ends, wishes
    )
    wishes = ops.where(
        places == of_parent(places, ops.take(source.bounds, markup.lines)), line_starts, wishes
    )
    # Those whose partners are in other lines keep their order.
    loose = ops.nonzero((markup.steps != 0) & (tree.steps == 0))
    wishes = ops.scatter(wishes, loose, ops.take(wishes, ops.take(loose, ops.order(ops.take(wishes, loose)))))

    last_piece = ops.search(places, sources + 1) - 1
    depths = ops.take_or(tree.depths, last_piece, 0)

    def place_level(step: Array, state: Array) -> tuple[Array, Array]:
        level = step + 1
        starts, stops, ranks = (state[each * count : (each + 1) * count] for each in range(3))
        owners = state[3 * count :]  # the innermost pair so far around each character
        pairs = tree.enclosing(ops, last_piece, level * ops.integers(depths >= level))
        pairs = ops.where(ops.take_or(parents, pairs, ROOT) == owners, pairs, pairs * 0 + ROOT)
        first, stop, inside = _heaviest_runs(ops, pairs, target.characters.words, count)

        # What has no words is a point within its parent, and outside its siblings.
        least, most = of_parent(starts, line_starts), of_parent(stops, line_ends)
        point = ops.maximum(ops.clip(wishes, least, most), 0)  # deeper parents have no place yet
        sibling = ops.take_or(inside, point, ROOT)
        beside = ops.where(index < sibling, ops.take_or(first, sibling, 0), ops.take_or(stop, sibling, 0))
        point = ops.where(
            (sibling != ROOT) & (sibling == ops.take_or(inside, point - 1, ROOT)), beside, point
        )
        edge = ops.integers(point == least) - ops.integers(point == most)
        rank = ops.where(least == most, of_parent(ranks, index * 0), 2 * step * edge)

        worded, here = first >= 0, levels == level
        new = [ops.where(worded, first, point), ops.where(worded, stop, point)]
        new.append(ops.where(worded, rank * 0 + 2 * level - 1, rank))
        kept = [ops.where(here, *each) for each in zip(new, (starts, stops, ranks), strict=True)]
        state = ops.concat([*kept, ops.where(inside != ROOT, inside, owners)], 0)
        return state, state

    start = ops.range(3 * count + size) * 0 + ROOT
    state = ops.scan(place_level, start, ops.max(ops.concat([ops.integers([1]), levels], 0), 0))[-1]
    state = ops.reshape(state, [-1])
    starts, stops, ranks = (ops.take(state, own + each * count) for each in range(3))
    return ops.where(closes, stops, starts), ops.where(closes & (starts < stops), -ranks, ranks)


def _wishes(
    ops: TextOperations, markup: Markup, places: Array, sources: Array, least: Array, most: Array
) -> Array:
    """Each piece's gap, were it alone: before what the next word became, or after what the last one did."""
    order = ops.order(sources)
    following = ops.search(ops.take(sources, order), places)
    before_next = ops.take_or(order, following, -1)
    before_next = ops.where(before_next < 0, most, before_next)
    after_last = ops.take_or(order, following - 1, -1) + 1
    return ops.clip(ops.where(markup.leans, before_next, after_last), least, most)


def _heaviest_runs(
    ops: TextOperations, pairs: Array, words: Array, count: Array
) -> tuple[Array, Array, Array]:
    """From the pair of each character: each pair's first gap and last, or -1, and the pair around each character."""
    members = ops.nonzero(pairs != ROOT)
    pair, word = ops.take(pairs, members), ops.take(words, members)
    heads = ops.nonzero(ops.opens(pair) | (word - ops.before(word) > WIDEST_HOLE + 1))
    runs = ops.size(heads)
    tails = ops.concat([heads, ops.integers([0]) + ops.size(members)], 0)[1:]
    pair, firsts, stops = ops.take(pair, heads), ops.take(members, heads), ops.take(members, tails - 1) + 1
    merit = (tails - heads) * runs - ops.range(runs)
    chosen = ops.nonzero(merit == ops.take(ops.maxima(merit, pair, count), pair))
    pair, firsts, stops = (ops.take(each, chosen) for each in (pair, firsts, stops))
    every = ops.range(ops.size(pairs))
    run = ops.search(firsts, every + 1) - 1
    inside = ops.where(every < ops.take_or(stops, run, 0), ops.take_or(pair, run, ROOT), every * 0 + ROOT)
    return ops.maxima(firsts, pair, count), ops.maxima(stops, pair, count), inside


def _insert(
    ops: TextOperations,
    markup: Markup,
    tree: Tree,
    gaps: Array,
    ranks: Array,
    text: Flat,
    target: _Side,
    count: Array,
) -> Array:
    """The lines, with each piece before or after the white space of its gap."""
    order = ops.order((gaps + markup.lines) * _RANKS + ranks)
    gaps, lines, steps = (ops.take(each, order) for each in (gaps, markup.lines, tree.steps))
    spelt, spaced, leans = (ops.gather(each, order) for each in (markup.texts, markup.spaced, markup.leans))
    opens_line, ends_line = (gaps == ops.take(target.bounds, lines + each) for each in (0, 1))
    edges, solid = ops.bounds(text.rows, count), target.characters.places
    left = ops.where(opens_line, ops.take(edges, lines), ops.take_or(solid, gaps - 1, 0) + 1)
    right = ops.where(ends_line, ops.take(edges, lines + 1), ops.take_or(solid, gaps, 0))
    places = ops.where(ops.so_far(leans, gaps + lines) > 0, right, left)

    # One that stood apart, as a word does, must not touch the word before.
    apart = spaced & (steps == 0) & (left == right) & ~opens_line & ops.matches(spelt, r"(?s)[^\s\p{Zs}].*")
    apart = apart & (ops.so_far(spaced, gaps + lines) == 1)
    codes, piece = ops.codes(ops.where(apart, " " + spelt, spelt))
    keys = [2 * (ops.range(ops.size(text.rows)) + text.rows) + 1, 2 * ops.take(places + lines, piece)]
    order = ops.order(ops.concat(keys, 0))
    merged = ops.concat([text.values, codes], 0), ops.concat([text.rows, ops.take(lines, piece)], 0)
    return ops.spell(ops.take(merged[0], order), ops.take(merged[1], order), count)
