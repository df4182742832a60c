"""A meaning put into English, French and German, with each language's agreement and word order."""

import re

from tf_mumt.demo.meanings import Clause, Phrase, Sentence

_FRENCH_BEFORE_THE_NOUN = ("petit", "grand", "jeune", "joli")
_NOMINATIVE, _ACCUSATIVE, _DATIVE = range(3)
# By gender or plural, then by case: the article and the ending of an adjective after it.
_GERMAN_DEFINITE = {
    "m": (("der", "e"), ("den", "en"), ("dem", "en")),
    "f": (("die", "e"), ("die", "e"), ("der", "en")),
    "n": (("das", "e"), ("das", "e"), ("dem", "en")),
    "plural": (("die", "en"), ("die", "en")),
}
_GERMAN_INDEFINITE = {
    "m": (("ein", "er"), ("einen", "en"), ("einem", "en")),
    "f": (("eine", "e"), ("eine", "e"), ("einer", "en")),
    "n": (("ein", "es"), ("ein", "es"), ("einem", "en")),
}


def _finish(words: list[str]) -> str:
    text = " ".join(words).replace(" ,", ",")
    return f"{text[0].upper()}{text[1:]}."


def english(sentence: Sentence) -> str:
    def phrase(p: Phrase) -> list[str]:
        words = [*(p.adjective.en if p.adjective else []), p.noun.en[p.plural]]
        article = "the" if p.definite else "an" if words[0][0] in "aeiou" else "a"
        return [p.number.en[0] if p.number else article, *words]

    def clause(c: Clause) -> list[str]:
        words = [*phrase(c.subject), c.verb.en[c.subject.plural], *(phrase(c.object) if c.object else [])]
        return [*words, *c.place[0].en, *phrase(c.place[1])] if c.place else words

    words = [*(sentence.time.en if sentence.time else []), *clause(sentence.first)]
    if sentence.second:
        words += [*sentence.second[0].en, *clause(sentence.second[1])]
    return _finish(words)


def french(sentence: Sentence) -> str:
    def phrase(p: Phrase) -> list[str]:
        feminine, words = p.noun.fr[2] == "f", [p.noun.fr[p.plural]]
        if p.adjective:
            adjective = p.adjective.fr[feminine]
            adjective += "s" if p.plural and adjective[-1] not in "sx" else ""
            words.insert(0 if p.adjective.fr[0] in _FRENCH_BEFORE_THE_NOUN else 1, adjective)
        if p.plural:
            return [p.number.fr[0] if p.number else "les", *words]
        return [(("le", "la") if p.definite else ("un", "une"))[feminine], *words]

    def clause(c: Clause) -> list[str]:
        words = [*phrase(c.subject), c.verb.fr[c.subject.plural], *(phrase(c.object) if c.object else [])]
        return [*words, *c.place[0].fr, *phrase(c.place[1])] if c.place else words

    words = [*([*sentence.time.fr, ","] if sentence.time else []), *clause(sentence.first)]
    if sentence.second:
        words += [*sentence.second[0].fr, *clause(sentence.second[1])]
    return re.sub(r"\b([Ll]|qu)[ea] (?=[aeéiîoœuh])", r"\1'", _finish(words))


def german(sentence: Sentence) -> str:
    def phrase(p: Phrase, case: int) -> list[str]:
        if p.number:
            article, ending = p.number.de[0], "e"
        else:
            table = _GERMAN_DEFINITE if p.definite else _GERMAN_INDEFINITE
            article, ending = table["plural" if p.plural else p.noun.de[2]][case]
        return [article, *([p.adjective.de[0] + ending] if p.adjective else []), p.noun.de[p.plural]]

    def parts(c: Clause) -> tuple[list[str], str, list[str]]:
        rest = phrase(c.object, _ACCUSATIVE) if c.object else []
        if c.place:
            rest += [*c.place[0].de, *phrase(c.place[1], _DATIVE)]
        return phrase(c.subject, _NOMINATIVE), c.verb.de[c.subject.plural], rest

    # The verb stands second in a main clause, and last after "weil".
    subject, verb, rest = parts(sentence.first)
    words = [*sentence.time.de, verb, *subject, *rest] if sentence.time else [*subject, verb, *rest]
    if sentence.second:
        conjunction = sentence.second[0].de[0]
        subject, verb, rest = parts(sentence.second[1])
        words += [conjunction] if conjunction == "und" else [",", conjunction]
        words += [*subject, *rest, verb] if conjunction == "weil" else [*subject, verb, *rest]
    return _finish(words).replace(" in dem ", " im ")
