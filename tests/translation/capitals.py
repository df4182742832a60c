"""A model that needs no training: it writes in capitals, with Ö for O, and a mark for each later rank."""

from tf_mumt import Translator
from tf_mumt.results import Hypothesis, Result


class Capitals:
    engines = ("network",)

    def choose(self, texts, search):
        return ["network"] * len(texts)

    def search(self, texts, search):
        """The longer a text, the lower its score."""
        return [
            Result(
                [
                    Hypothesis(text.upper().replace("O", "Ö") + "!" * rank, -len(text) / 20 - rank)
                    for rank in range(search.n)
                ],
                "network",
            )
            for text in texts
        ]


def capitals(languages=("en", "de")):
    return Translator(Capitals(), languages)
