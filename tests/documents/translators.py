"""Stand-ins for a model, whose effect on a document can be foretold."""

import random
import re
from pathlib import Path

from tf_mumt.documents.opening import read_document
from tf_mumt.documents.source import Source

SAMPLES = Path(__file__).parent / "samples"
TAG = re.compile(r"(</?[gx]\d+/?>)")


def same(text):
    return text


def shout(text):
    return "".join(piece if TAG.fullmatch(piece) else piece.upper() for piece in TAG.split(text))


def mirror(text):
    """The words and their tags in reverse order."""
    pieces = re.findall(rf"(?:{TAG.pattern[1:-1]})|\w+|.", text)[::-1]
    return "".join(
        re.sub(r"^<(/?)g(?=\d)", lambda found: "<g" if found[1] else "</g", each) for each in pieces
    )


def mangler(seed):
    """Drops, repeats, invents and shuffles tags."""
    chance = random.Random(seed)

    def mangle(text):
        words = shout(TAG.sub("", text)).split(" ")
        for tag in [*TAG.findall(text), "<x99/>"]:
            for _ in range(chance.choice([0, 1, 1, 1, 2])):
                at = chance.randrange(len(words))
                words[at] = chance.choice([tag + words[at], words[at] + tag])
        return " ".join(words)

    return mangle


def document(format_name, content, to="de"):
    data = content.encode() if isinstance(content, str) else content
    return read_document(Source("sample", data), format_name, to)


def texts(format_name, content):
    return [segment.text for segment in document(format_name, content).segments]


def translated(format_name, content, translate, to="de"):
    """Text for text, and bytes for bytes."""
    opened = document(format_name, content, to)
    data = opened.write([translate(segment.text) for segment in opened.segments])
    return data.decode() if isinstance(content, str) else data
