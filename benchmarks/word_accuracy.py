"""How many number words and colours come through. The patterns are model-written, and only score."""

import re

# A concept is a position in these lists.
NUMBERS = {
    "en": "two three four five six seven eight nine ten",
    "de": "zwei drei vier fünf sechs sieben acht neun zehn",
    "fr": "deux trois quatre cinq six sept huit neuf dix",
    "cs": "dv(a|ě|ou|ěma) tř(i|í|ech|emi) čtyř(i|ech|mi)? pěti? šesti? sedmi? osmi? devět|devíti deset|deseti",
}
COLOURS = {
    "en": "red blue green yellow black white brown orange pink purple gr[ae]y",
    "de": "rot blau grün gelb schwarz weiß braun orange rosa|pink lila|violett grau",
    "fr": "rouge bleu vert jaune noir blanc|blanch marron|brun orange rose violet|violett gris",
    "cs": "červen modr zelen žlut čern bíl hněd oranžov růžov fialov šed",
}
ENDINGS = {"de": "(farben)?(e?[mnrs]?)", "fr": "e?s?", "cs": "([ýáéíěo]|ou|[ýé](m|mi|ch|ho|mu))"}


def share_right(
    kind: dict[str, str], way: tuple[str, str], sources: list[str], outputs: list[str], references: list[str]
) -> str:
    """Of the words that both a source line and its reference have, the share that the output has too."""
    if not set(way) <= kind.keys():
        return "-"

    def concepts(line: str, language: str) -> set[int]:
        ending = ENDINGS.get(language, "") if kind is COLOURS else ""
        patterns = enumerate(kind[language].split())
        return {index for index, word in patterns if re.search(rf"\b({word}){ending}\b", line.lower())}

    right = total = 0
    for source, output, reference in zip(sources, outputs, references, strict=True):
        wanted = concepts(source, way[0]) & concepts(reference, way[1])
        right, total = right + len(wanted & concepts(output, way[1])), total + len(wanted)
    return f"{right / total:.0%} of {total}" if total else "-"
