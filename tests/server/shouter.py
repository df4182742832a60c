"""A stand-in for a model, which writes its texts in capitals."""

import re
import threading

from tf_mumt.results import Hypothesis, Identification, Result


def shouted(text):
    return re.sub(r"<[^>]*>|(\w+)", lambda found: found[0].upper() if found[1] else found[0], text)


class Shouter:
    """A text with "fault" fails, and one with "hold" waits for `release`. One with "ã" is Portuguese."""

    languages = ("en", "pt-br", "mine2")
    engines = ("phrases",)

    def __init__(self):
        self.batches = []
        self.holding, self.release = threading.Event(), threading.Event()

    def choose(self, texts, search):
        return ["phrases"] * len(texts)

    def identify(self, texts, language):
        return [
            Identification("pt-br" if "ã" in text else "en", 0.904) if re.search("[a-z]", text) else None
            for text in texts
        ]

    def search(self, texts, search):
        self.batches.append(texts)
        for text in texts:
            if "fault" in text:
                raise KeyError(text)
            if "hold" in text:
                self.holding.set()
                assert self.release.wait(60)
        return [
            Result([Hypothesis(shouted(text) + "!" * rank, -rank) for rank in range(search.n)], "phrases")
            for text in texts
        ]
