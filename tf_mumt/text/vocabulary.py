"""One SentencePiece vocabulary for all of a model's languages."""

import io
import itertools
import struct
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import regex
import sentencepiece

from tf_mumt.errors import ConfigError, ModelError
from tf_mumt.text.pieces import END, FIRST_PLACEHOLDER, NUMBER_MARKS, PAD, PLACEHOLDERS, RESERVED, UNKNOWN

WORD_START = "▁"
UNSPACED = regex.compile(r"[\p{Ideographic}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}]")
_STARTS_WORD = regex.compile(f"{WORD_START}|{UNSPACED.pattern}")
_BYTE = regex.compile(r"<0x([0-9A-F]{2})>")
_LETTER = regex.compile(r"[\p{L}\p{M}]")
_UNCOUNTED = bytes([*range(33), *range(0x80, 0xC0)])  # white space, and what goes on with a character
BYTES = 256
COVERAGE = 0.9998  # rarer characters are spelt in bytes
MOST_PIECES = 100_000  # of a vocabulary of whole words
PIECES_A_WORD = 2  # for each word that is common enough: room for its parts, and for those of rarer words
LEAST_SIGHTINGS = 3  # of a piece; a rarer one could be a name from a confidential text
LONGEST_WORD = 10_000  # characters; BPE's trainer cannot count past 65,535
# SentencePiece leaves its model's fields from 200 on to others. Each of ours holds an attachment, its length
# in units of four bytes, and its name.
_OWN_FIELD, _KEYS_FORMAT = b"\xc2\x0c", b"known words 1"

sentencepiece.set_min_log_level(2)


class Vocabulary:
    def __init__(self, proto: bytes) -> None:
        self.proto = proto
        self._processor = processor = sentencepiece.SentencePieceProcessor(model_proto=proto)
        self.size: int = processor.get_piece_size()
        self._spelling = cache(lambda piece: _spelling(piece, processor.id_to_piece(piece)))

    @classmethod
    def load(cls, path: Path) -> "Vocabulary":
        try:
            vocabulary = cls(path.read_bytes())
        except (FileNotFoundError, RuntimeError, ValueError):
            vocabulary = None
        if vocabulary is None or vocabulary.size < RESERVED:
            raise ModelError(f"{path} is missing or damaged.")
        return vocabulary

    @cached_property
    def marks_numbers(self) -> bool:
        return self._processor.piece_to_id(NUMBER_MARKS["1"]) == RESERVED

    @cached_property
    def known_words(self) -> np.ndarray | None:
        """The keys of the words that training showed often enough to learn. None if it has no list."""
        keys = self.attachment(_KEYS_FORMAT)
        return None if keys is None else np.frombuffer(keys, "<i4")

    def with_known_words(self, keys: np.ndarray) -> "Vocabulary":
        return self.with_attachment(_KEYS_FORMAT, keys.astype("<i4").tobytes())

    def attachment(self, name: bytes) -> bytes | None:
        """The latest of that name."""
        if (end := self.proto.rfind(name) - 4) < 0:
            return None
        (count,) = struct.unpack_from("<I", self.proto, end)
        return self.proto[max(end - 4 * count, end % 4) : end]

    def with_attachment(self, name: bytes, content: bytes) -> "Vocabulary":
        """It goes inside the model, and so into every kind of export. `name` has a space, which no piece has."""
        content += b" " * (-len(content) % 4)
        field = content + struct.pack("<I", len(content) // 4) + name
        size = bytes(len(field) >> 7 * place & 0x7F | 0x80 * (place < 4) for place in range(5))  # a varint
        return Vocabulary(self.proto + _OWN_FIELD + size + field)

    def encode(self, lines: Sequence[str]) -> list[list[int]]:
        return self._processor.encode(list(lines))

    def encode_one(self, line: str) -> list[int]:
        return self._processor.encode(line)

    def decode(self, rows: Sequence[Sequence[int]]) -> list[str]:
        return [self._processor.decode([int(piece) for piece in row]) for row in rows]

    def pieces(self) -> list[str]:
        return self._processor.id_to_piece(list(range(self.size)))

    @cached_property
    def spellings(self) -> list[bytes]:
        """Each piece as UTF-8, which may be part of a character. PAD, END and the like are empty."""
        return list(itertools.starmap(_spelling, enumerate(self.pieces())))

    def spell(self, ids: Iterable[int]) -> str:
        """Less any half of a character that byte pieces spelt. Making all the `spellings` would delay a first line."""
        return b"".join(map(self._spelling, ids)).decode(errors="ignore")

    @cached_property
    def characters(self) -> np.ndarray:
        """How many each piece starts, less white space."""
        return np.array([len(each.translate(None, _UNCOUNTED)) for each in self.spellings])

    @cached_property
    def joins(self) -> np.ndarray:
        """int32 [size]: 1 for a piece that goes on with a word, by a letter or a byte."""
        first = self._processor.piece_to_id("<0x00>")
        is_inner = self._starts_with(_LETTER)
        is_inner[first : first + BYTES] |= self._processor.is_byte(first)
        return (is_inner & ~self.starts_word()).astype(np.int32)

    def starts_word(self) -> np.ndarray:
        """bool [size]. In a script with no spaces every piece counts as a word."""
        return self._starts_with(_STARTS_WORD)

    def _starts_with(self, character: regex.Pattern) -> np.ndarray:
        codes = np.flatnonzero(np.bincount(self._initials)).tolist()
        return np.isin(self._initials, [code for code in codes if character.match(chr(code))], kind="table")

    @cached_property
    def _initials(self) -> np.ndarray:
        """Each piece's first code point."""
        return np.array(self.pieces(), "U1").view(np.int32)


def learn_vocabulary(
    texts: Iterable[Iterable[str]], size: int | None, whole_words: bool = False
) -> Vocabulary:
    """BPE over the lines of each language, weighed alike. It has fewer pieces if the text runs out.

    With no `size`, it is small, unless it is to have the `whole_words` that are common enough.
    """
    counts = _balanced(
        [Counter(word for line in lines for word in line.split(" ") if word) for lines in texts]
    )
    characters = sum(len(word) * count for word, count in counts.items())
    common = sum(count >= LEAST_SIGHTINGS for count in counts.values())
    merges = min(2 * characters**0.5, 32_000)
    if whole_words:  # a script with no spaces has none that can be counted
        merges = min(max(PIECES_A_WORD * common, 2 * merges), MOST_PIECES)
    least = RESERVED + len(NUMBER_MARKS) + BYTES + _alphabet_size(counts)
    if size is not None and size < least:
        raise ConfigError(
            f"vocabulary.size is {size:,}, but the characters of these languages alone need {least:,} pieces.",
            "vocabulary.size",
        )
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(f"{word[:LONGEST_WORD]}\t{count}" for word, count in counts.items()),
        input_format="tsv",
        model_writer=model,
        model_type="bpe",
        vocab_size=size or least + max(int(merges), 500),
        hard_vocab_limit=False,
        character_coverage=COVERAGE,
        byte_fallback=True,
        normalization_rule_name="identity",  # the default rule destroys zero-width joiners
        max_sentence_length=1 << 20,
        pad_id=PAD,
        unk_id=UNKNOWN,
        eos_id=END,
        bos_id=-1,
        control_symbols=["<mask>"],
        user_defined_symbols=[*PLACEHOLDERS, *NUMBER_MARKS.values()],
        num_threads=1,
    )
    return _without_rare_pieces(Vocabulary(model.getvalue()), counts)


def _spelling(number: int, piece: str) -> bytes:
    if number < FIRST_PLACEHOLDER:
        return b""
    byte = piece[0] == "<" and _BYTE.fullmatch(piece)
    spelling = bytes.fromhex(byte[1]) if byte else piece.replace(WORD_START, " ").encode()
    return b" " if spelling < b" " or spelling == b"\x7f" else spelling  # a model may not end a line


def _balanced(languages: Sequence[Counter[str]]) -> Counter[str]:
    """A small language's words count for more. Its rare ones do not, or they would pass for common.

    Nor do a rare word's sightings add up over languages: a name stands on each side of its pair.
    """
    sizes = [sum(len(word) * n for word, n in words.items()) for words in languages]
    common, rare = Counter[str](), Counter[str]()
    for words, size in zip(languages, sizes, strict=True):
        factor = max(sizes) / max(size, 1)
        common.update({word: round(n * factor) for word, n in words.items() if n >= LEAST_SIGHTINGS})
        rare |= Counter({word: n for word, n in words.items() if n < LEAST_SIGHTINGS})
    return common + rare


def _without_rare_pieces(vocabulary: Vocabulary, counts: Counter[str]) -> Vocabulary:
    """BPE merges the commonest first, so none before the last piece that is used often enough was any rarer."""
    from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

    rows = vocabulary.encode(list(counts))
    ids = np.fromiter(itertools.chain.from_iterable(rows), np.int64)
    uses = np.bincount(ids, np.repeat(list(counts.values()), list(map(len, rows))), vocabulary.size)
    model = ModelProto.FromString(vocabulary.proto)
    merged = [at for at, each in enumerate(model.pieces) if each.type == each.NORMAL and len(each.piece) > 1]
    if merged:
        first_rare = max((at + 1 for at in merged if uses[at] >= LEAST_SIGHTINGS), default=merged[0])
        del model.pieces[first_rare : merged[-1] + 1]
    return Vocabulary(model.SerializeToString())


def _alphabet_size(words: Counter[str]) -> int:
    letters = Counter[str]()
    for count, equal in itertools.groupby(words.most_common(), key=lambda each: each[1]):
        letters.update({letter: n * count for letter, n in Counter(" ".join(dict(equal))).items()})
    counts = np.sort(list(letters.values()))[::-1]
    return int(np.searchsorted(np.cumsum(counts), COVERAGE * counts.sum())) + 8
