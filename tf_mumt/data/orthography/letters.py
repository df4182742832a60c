"""Which digits and punctuation a language spells its words with.

A word beside punctuation also stands without it, and more often: `cat` and `cat:`, `homme` and `l'homme`. What a
letter leaves is no word: `cha` of `cha:t`. So each word with the mark votes, and many different words must agree.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import regex

from tf_mumt.text.orthography import Places
from tf_mumt.text.stand_ins import APOSTROPHES, MARKS
from tf_mumt.text.word_splitting import UNSPACED

LEAST_WORDS, LEAST_SHARE = 5, 0.004  # of the different words that occur twice; codes such as mp3 are fewer
LEAST_SIGHTINGS = 5  # of a known letter in a further place, or of a look-alike
LEAST_LIKENESS = 0.4  # the share of their preceding letters that two spellings of one mark have in common
MOST_NAMES, SHORTEST_NAME = 3_000, 4  # sightings, and letters
_LETTER = rf"[[\pL\pM\p{{No}}0-9]--[{APOSTROPHES}{UNSPACED}]]"
_RUN = regex.compile(f"{_LETTER}+", regex.V1)
_LAST_STOP = regex.compile(r"[!?]+\W*$")
_SIGILS = "#$%&/:@\\"  # they open fields and tags, whose names are no words either


class _Word(NamedTuple):
    parts: list[str]  # around the mark; the first or last is empty where the mark stands there
    sightings: int
    is_whole: bool  # whether it is commoner than its longest part is alone


class Spellings:
    """A text's words, in small letters. Those in capitals are mostly codes, and are left out."""

    def __init__(self, lines: Iterable[str]) -> None:
        tokens = Counter(token for line in lines for token in _LAST_STOP.sub("", line).split())
        self._tokens: Counter[str] = Counter()
        self._runs: Counter[str] = Counter()
        for token, count in tokens.items():
            if not token.isupper() and "://" not in token:
                self._tokens[token.lower()] += count
                for run in _RUN.findall(token.lower()):
                    self._runs[run] += count
        self._enough = max(LEAST_WORDS, LEAST_SHARE * sum(count > 1 for count in self._runs.values()))
        self._beside: dict[str, Counter[str]] = defaultdict(Counter)  # by mark, the runs that touch it
        self._words = {mark: self._words_with(mark) for mark in set("".join(self._tokens)) & set(MARKS)}

    def letters(self) -> dict[str, Places]:
        # Many a compound's parts are no words either.
        marks = {mark for mark in self._words if mark != "-" and self._is_letter(mark, self._enough)}
        if any(map(str.isdigit, marks)):  # a rare tone among common ones
            marks |= {mark for mark in self._words if mark.isdigit() and self._is_letter(mark, 2)}
        return {mark: self.places(mark) for mark in sorted(marks)}

    def places(self, mark: str) -> Places:
        first, inside, last = self._by_place(mark)
        endings = defaultdict(list)
        for word in last:
            endings[_last_letter(mark.join(word.parts[:-1]))].append(word)
        within = Counter(_last_letter(part) for word in inside if word.is_whole for part in word.parts[:-1])
        after = [letter for letter, words in endings.items() if within[letter] > 2 or _holds(words, 2)]
        is_last = _holds([word for letter in after for word in endings[letter]], LEAST_SIGHTINGS)
        return Places(
            first=_holds(first, LEAST_SIGHTINGS),
            inside=_holds(inside, LEAST_SIGHTINGS),
            last_after="".join(sorted(after)) if is_last else "",
        )

    def apostrophes(self) -> str:
        """The usual one, then its look-alikes, but for those that the text uses after other letters."""
        contexts: dict[str, Counter[str]] = {mark: Counter() for mark in APOSTROPHES}
        for mark, before in contexts.items():
            for parts, count, _ in self._words.get(mark, ()):
                if parts[0] and parts[1]:
                    before[parts[0][-1]] += count
        usual = max(contexts, key=lambda mark: contexts[mark].total())
        common = contexts.pop(usual)

        def is_alike(own: Counter[str]) -> bool:
            shared = sum(min(own[each] / own.total(), common[each] / common.total()) for each in own)
            return shared >= LEAST_LIKENESS or own.total() < max(LEAST_SIGHTINGS, common.total() / 20)

        return usual + "".join(mark for mark, own in contexts.items() if is_alike(own)) if common else ""

    def clitics(self, mark: str) -> list[str]:
        """What joins many different words by an apostrophe."""
        hosts = defaultdict(list)
        for parts, _, _ in self._words.get(mark, ()) if mark in APOSTROPHES else ():
            if len(parts) == 2 and all(parts):
                hosts[parts[0] + mark].append(self._alone(parts[1], mark) > 0)
                hosts[mark + parts[1]].append(self._alone(parts[0], mark) > 0)
        return sorted(
            clitic for clitic, own in hosts.items() if sum(own) >= max(self._enough, 2 * len(own) / 3)
        )

    def _is_letter(self, mark: str, enough: float) -> bool:
        first, inside, last = (
            [word for word in words if word.sightings > 1] for words in self._by_place(mark)
        )
        # Some forms of a verb stand only before a stop.
        telling = [inside, first * (mark not in _SIGILS), last * (mark.isdigit() or mark in APOSTROPHES)]
        for words in telling:
            whole = [word.parts for word in words if word.is_whole]
            # In don't, isn't and didn't, one side is always the same.
            sides = [{parts[side] for parts in whole} for side in (0, -1)]
            variety = min(map(len, sides)) if words is inside else len(whole)
            if variety >= enough and 2 * len(whole) > len(words):
                return True
        return False

    def _by_place(self, mark: str) -> tuple[list[_Word], list[_Word], list[_Word]]:
        clitics = set(self.clitics(mark))
        words = [
            word
            for word in self._words.get(mark, ())
            if clitics.isdisjoint((word.parts[0] + mark, mark + word.parts[-1]))
        ]
        return (
            [word for word in words if not word.parts[0]],
            [word for word in words if sum(map(bool, word.parts)) > 1],
            [word for word in words if not word.parts[-1]],
        )

    def _alone(self, part: str, mark: str) -> int:
        return self._runs[part] - self._beside[mark][part]

    def _words_with(self, mark: str) -> list[_Word]:
        find = regex.compile(f"(?:{_LETTER}|{regex.escape(mark)})+", regex.V1).findall
        forms: Counter[str] = Counter()
        for token, count in self._tokens.items():
            for form in find(token) if mark in token else ():
                if mark in form and any(map(str.isalpha, form.replace(mark, ""))):
                    forms[form] += count
        for form, count in forms.items():
            for part in () if mark.isdigit() else form.split(mark):
                self._beside[mark][part] += count
        return [
            _Word(form.split(mark), count, count > self._alone(max(form.split(mark), key=len), mark))
            for form, count in forms.items()
        ]


def in_names(marks: str, pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """What translations write for each mark, where it is not the mark: nothing, by Ma2ri3a and Maria."""
    find = regex.compile(rf"(?<!\w)\p{{Lu}}(?:[\pL\pM]|[{regex.escape(marks)}])+").findall
    names = (
        (name, other)
        for line, other in pairs
        for name in find(line)
        if SHORTEST_NAME <= sum(each not in marks for each in name) < len(name)
    )
    written: dict[str, Counter[str]] = defaultdict(Counter)
    for name, other in islice(names, MOST_NAMES):
        pattern = "".join(f"([\\w{re.escape(each)}]?)" if each in marks else each for each in name)
        if name[0] in other and (found := re.search(rf"\b{pattern}(?!\w)", other)):
            for mark, letter in zip((each for each in name if each in marks), found.groups(), strict=True):
                written[mark][letter] += 1
    return {
        mark: letter
        for mark, counts in sorted(written.items())
        for letter, count in counts.most_common(1)
        if letter != mark and count >= max(LEAST_SIGHTINGS, 2 * counts.total() / 3)
    }


def _holds(words: Sequence[_Word], least: int) -> bool:
    """Whether most of their sightings are of whole words."""
    whole = sum(word.sightings for word in words if word.is_whole and word.sightings > 1)
    return whole >= least and 2 * whole > sum(word.sightings for word in words if word.sightings > 1)


def _last_letter(text: str) -> str:
    letters = [each for each in unicodedata.normalize("NFD", text) if unicodedata.category(each)[0] != "M"]
    return "".join(letters[-1:])
