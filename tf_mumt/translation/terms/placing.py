"""Has any model use the terms, and tells which it did not.

Searches that can be forced are. Whatever a translation then lacks is put in from outside: in place of the
model's own word for the term, or else by translating again with the term as a field, which every model carries over.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import regex

from tf_mumt.formatting.texts import take_out
from tf_mumt.formatting.writing.orthographies import Orthographies
from tf_mumt.results import AUTO, Hypothesis, Identification, Result
from tf_mumt.smt.decoder.constraints import Constraint
from tf_mumt.text.spans import find_spans
from tf_mumt.text.stand_ins import TYPED_STOP, spelt_out
from tf_mumt.text.word_splitting import fold, is_letter
from tf_mumt.translation.backends.protocol import Search, TextModel
from tf_mumt.translation.terms.glossary import Glossary, Term, TermList, has_capitals_of

SURE_LANGUAGE = 0.9  # a text that is identified less surely gets the terms of every language
OWN_WORDS = 4  # translations of a term by itself that are looked for in a sentence's
SHOWN_CHARACTERS = 60
_NO_TERMS = TermList([])
_SENTENCE_START = regex.compile(r"(?r)(?:^|\n|\p{L}{4}\p{Sentence_Terminal}\s)(?:<[^<>]*>|[^\p{L}\p{N}])*\Z")
_SENTENCE_END = regex.compile(r"(?r)\p{Sentence_Terminal}\W*\Z")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\u3000-\u303f\uff00-\uff65]").match

Report = Callable[[str, list[Term]], None]  # a text, and the terms that its translation lacks
Ranked = list[Hypothesis]


class TermPlacer:
    def __init__(
        self,
        model: TextModel,
        languages: Sequence[str],
        glossary: Glossary,
        orthographies: Orthographies,
        report: Report | None = None,
    ) -> None:
        self._model, self._languages, self._glossary, self._report = model, languages, glossary, report
        self._orthographies = orthographies

    def search(self, texts: Sequence[str], search: Search) -> list[Result]:
        target = self._languages[search.language]
        given = None if search.source is None else self._languages[search.source]

        def constraints(segment: str, source: Identification | None) -> list[Constraint]:
            terms = self._terms(given or _sure(source), target).find(segment)
            return [Constraint(start, end, targets) for start, end, _, targets in terms]

        forced = search._replace(constraints=constraints)
        results, rows_of = self._model.search(texts, forced), defaultdict(list)
        for row, result in enumerate(results):
            rows_of[given or _sure(result.source)].append(row)
        for tag, rows in rows_of.items():
            again = forced._replace(source=None if tag is None else self._languages.index(tag))
            found = [self._as_words(results[row], target) for row in rows]
            own = self._orthographies.plain([texts[row] for row in rows], tag, target)
            placed = self._place(own, list(found), again, self._terms(tag, target))
            for row, before, ranked in zip(rows, found, placed, strict=True):
                if ranked != before:
                    written = self._orthographies.written([each.text for each in ranked], target)
                    results[row] = results[row].with_hypotheses(_with_texts(ranked, written))
        return results

    def terms_in(
        self, texts: Sequence[str], results: Sequence[Result], target: str
    ) -> tuple[list[list[Term]], list[list[Term]]]:
        """Those of each text, and those of them that its best translation lacks."""
        tags = [_sure(result.source) for result in results]
        plain = take_out(self._orthographies.sources(texts, tags, target))[0]
        terms = [self._terms(tag, target).find(text) for text, tag in zip(plain, tags, strict=True)]
        best = self._orthographies.as_words([result.hypotheses[0].text for result in results], target)
        return terms, list(map(unplaced, terms, best))

    def lacking(self, text: str, translation: str, target: str, source: str | None) -> list[Term]:
        result = Result([Hypothesis(translation, 0.0)], AUTO, Identification(source, 1.0) if source else None)
        return self.terms_in([text], [result], target)[1][0]

    def _as_words(self, result: Result, target: str) -> Ranked:
        texts = [each.text for each in result.hypotheses]
        return _with_texts(result.hypotheses, self._orthographies.as_words(texts, target))

    def _search(self, texts: Sequence[str], search: Search) -> list[Ranked]:
        target = self._languages[search.language]
        return [self._as_words(result, target) for result in self._model.search(texts, search)]

    def _terms(self, source: str | None, target: str) -> TermList:
        """A text in the target language has none."""
        return _NO_TERMS if source == target else self._glossary.terms(source, target, self._orthographies)

    def _place(self, texts: list[str], found: list[Ranked], search: Search, terms: TermList) -> list[Ranked]:
        """Puts in what the translations lack. Alternatives that lack more than the best are left out."""
        wanted = [terms.find(text) for text in take_out(texts)[0]]
        lacking = [unplaced(own, ranked[0].text) for own, ranked in zip(wanted, found, strict=True)]
        for attempt in (self._replace_own_words, self._carry_over, partial(self._carry_over, every=True)):
            if not (rows := [row for row, own in enumerate(lacking) if own]):
                break
            cases = [(texts[row], found[row], lacking[row]) for row in rows]
            for row, ranked in zip(rows, attempt(cases, search, terms), strict=True):
                if len(left := unplaced(wanted[row], ranked[0].text)) < len(lacking[row]):
                    found[row], lacking[row] = ranked, left
        placed = []
        for text, (best, *others), own, left in zip(texts, found, wanted, lacking, strict=True):
            if left and self._report:
                self._report(text, left)
            others = [each for each in others if len(unplaced(own, each.text)) <= len(left)]
            placed.append([_respelt(each, own) for each in (best, *others)])
        return placed

    def _replace_own_words(
        self, cases: Sequence[tuple[str, Ranked, list[Term]]], search: Search, _: TermList
    ) -> Iterator[Ranked]:
        sources = list({term.source: None for _, _, lacking in cases for term in lacking})
        alone = self._search(sources, search._replace(n=OWN_WORDS, beam=OWN_WORDS, constraints=None))
        own_words = {
            source: [word for each in ranked if (word := each.text.strip(" .。" + TYPED_STOP))]
            for source, ranked in zip(sources, alone, strict=True)
        }

        def mended(text: str, translation: str, lacking: list[Term]) -> str:
            for term in lacking:
                places = (_places(word, translation) for word in own_words[term.source])
                # Where the word stands twice, nothing tells which is the term's.
                if len(found := next(filter(None, places), [])) == 1:
                    start, end = found[0]
                    if not any(each.start() < end and start < each.end() for each in find_spans(translation)):
                        translation = _put(term, text, translation[:start], translation[end:])
            return translation

        for text, ranked, lacking in cases:
            yield [each._replace(text=mended(text, each.text, lacking)) for each in ranked]

    def _carry_over(
        self,
        cases: Sequence[tuple[str, Ranked, list[Term]]],
        search: Search,
        terms: TermList,
        every: bool = False,
    ) -> Iterator[Ranked]:
        """With the terms that are lacking as fields, or with `every` term."""
        masked = []
        for text, _, lacking in cases:
            text = unicodedata.normalize("NFC", text.replace("\xad", ""))
            sources = {each.source for each in lacking}
            chosen = [term for term in terms.find(text) if every or term.source in sources]
            masked.append(_as_fields(text, chosen))
        found = self._search([text for text, _ in masked], search)
        for (text, _, _), (asked, fields), ranked in zip(cases, masked, found, strict=True):
            yield [each._replace(text=_filled(each.text, text, asked, fields)) for each in ranked]


def describe_unplaced(text: str, terms: Sequence[Term]) -> str:
    opening = text if len(text) <= SHOWN_CHARACTERS else text[:SHOWN_CHARACTERS] + "…"
    return f"no place was found for {', '.join(map(str, terms))} in {spelt_out(opening)!r}"


def _with_texts(ranked: Ranked, texts: Sequence[str]) -> Ranked:
    return [each._replace(text=text) for each, text in zip(ranked, texts, strict=True)]


def _sure(source: Identification | None) -> str | None:
    return source.language if source and source.confidence >= SURE_LANGUAGE else None


def _as_fields(text: str, terms: Sequence[Term]) -> tuple[str, dict[str, Term]]:
    name = "term"
    while "{" + name in text:
        name += "x"
    fields = {f"{{{name}{number}}}": term for number, term in enumerate(terms)}
    for field, term in reversed(fields.items()):
        text = text[: term.start] + field + text[term.end :]
    return text, fields


def _filled(translation: str, text: str, asked: str, fields: dict[str, Term]) -> str:
    """A field that the model dropped has been added after the sentence's end. That is no place for a term."""
    for field in sorted(fields, key=translation.find, reverse=True):
        before, found, after = translation.partition(field)
        others = regex.sub("|".join(map(regex.escape, fields)), "", before)
        if not after.strip() and _SENTENCE_END.search(others) and not asked.rstrip().endswith(field):
            translation = before.rstrip(" ") + after
        elif found:
            translation = _put(fields[field], text, before, after.replace(field, ""))
    return translation


def _put(term: Term, text: str, before: str, after: str) -> str:
    """Its target between two parts of the translation of `text`, in the case and spacing of that place."""
    target = term.targets[0]
    if text.isupper() and text.strip() != term.source:
        target = target.upper()
    elif _SENTENCE_START.match(before) and not next(filter(str.isalpha, text), "").islower():
        target = target[0].title() + target[1:] if target.split()[0].islower() else target
    return _joined(_joined(before, target), after)


def _joined(left: str, right: str) -> str:
    if _UNSPACED(left.rstrip(" ")[-1:]) and _UNSPACED(right.lstrip(" ")):
        return left.rstrip(" ") + right.lstrip(" ")
    return left + " " * bool(is_letter(left[-1:]) and is_letter(right)) + right


def _places(phrase: str, text: str) -> list[tuple[int, int]]:
    """Where it stands as whole words, in any case."""
    wanted, folded = _folded(phrase), _folded(text)
    places, start = [], folded.find(wanted)
    while start >= 0:
        end = start + len(wanted)
        glued = any(
            0 < cut < len(text) and is_letter(text, cut - 1) and is_letter(text, cut) for cut in (start, end)
        )
        if not glued:
            places.append((start, end))
        start = folded.find(wanted, start + 1 if glued else end)
    return places


def _folded(text: str) -> str:
    """Of the same length, and with one letter for every i, since languages differ in its capital."""
    return fold(text.replace("İ", "i")).replace("ı", "i").replace("ς", "σ")


def unplaced(terms: Sequence[Term], translation: str) -> list[Term]:
    """Each stretch of the translation serves one term, the longest first."""
    if not terms:
        return []
    (plain,), lacking = take_out([translation])[0], []
    for term in sorted(terms, key=lambda term: -max(map(len, term.targets))):
        places = (
            (start, end)
            for target in term.targets
            for spelling in dict.fromkeys([target, target.upper()])
            for start, end in _places(spelling, plain)
            if has_capitals_of(target, plain[start:end])
        )
        if place := next(places, None):
            plain = f"{plain[: place[0]]}\n{plain[place[1] :]}"
        else:
            lacking.append(term)
    return sorted(lacking)


def _respelt(hypothesis: Hypothesis, terms: Sequence[Term]) -> Hypothesis:
    """A target such as iPhone keeps its small letter at a sentence's start."""
    text = hypothesis.text
    for target in (target for term in terms for target in term.targets):
        if target[0].islower() and not target.split()[0].islower():
            text = text.replace(target[0].title() + target[1:], target)
    return hypothesis._replace(text=text)
