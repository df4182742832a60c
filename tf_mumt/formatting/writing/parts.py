"""Texts as prose and what stands apart from it, each part with its language."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from tf_mumt.formatting.extraction import split_at_fences
from tf_mumt.formatting.operations import TextOperations
from tf_mumt.smt.decoder.operations import Array
from tf_mumt.text.markup import OWN_MARKS, TAG_RULE
from tf_mumt.text.orthography import Orthography
from tf_mumt.text.rewriting import Rule

_STRING = r""""[^"<>\n]*"|'[^'<>\n]*'"""
# Code that no backticks mark: a call, a setting, a JSON object or a list. Its marks and figures are syntax.
_CODE = "|".join(
    (
        rf"\b[A-Za-z_]\w*\((?:{_STRING}|-?[0-9]+[.,][0-9])[^()<>\n]*\)",
        rf"\b[A-Za-z_][\w-]*(?:[<>~=!]?=| ==? )(?:{_STRING})",
        r"\b[A-Za-z_][\w-]*[<>~=!]?=-?[0-9]+(?:[.,][0-9]+)+",
        rf"\{{ *(?:{_STRING}) *:[^<>\n]*\}}",
        rf"\[(?:{_STRING}|[0-9.]+)(?:, ?(?:{_STRING}|[0-9.]+))+\]",
    )
)


class Parts(NamedTuple):
    """A text starts and ends with prose, and has some between any two other parts. It may be empty."""

    texts: Array
    rows: Array
    is_prose: Array  # not a tag, code or a span


def parts_of(ops: TextOperations, texts: Array, *kept: str) -> Parts:
    """`kept` are patterns of further things that are no prose.

    >>> list(parts_of(ops, ops.strings(["a <b>12</b>"])).texts)
    ['a ', '<b>', '', '12', '', '</b>', '']
    """
    tags, fenced_tag = TAG_RULE  # which has four groups
    fencing = f"{tags}|({'|'.join((_CODE, *kept))})", fenced_tag.replace(r"\1", r"\1\5")
    outer, is_tag = split_at_fences(ops, ops.rewrite(texts, (OWN_MARKS, " "), fencing))
    fenced = ops.where(is_tag, outer.values, ops.fence_spans(ops.where(is_tag, "", outer.values)))
    inner, is_span = split_at_fences(ops, fenced)
    return Parts(inner.values, ops.take(outer.rows, inner.rows), ~is_span & ~ops.gather(is_tag, inner.rows))


def rewrite_by_language(
    ops: TextOperations,
    texts: Array,
    languages: Array,
    orthographies: Sequence[Orthography],
    rules_of: Callable[[Orthography], Iterable[Rule]],
) -> Array:
    """Each text by the rules of its language, an index. One past the last language has none."""
    tables = [tuple(rules_of(each)) for each in orthographies]
    for rules in filter(None, dict.fromkeys(tables)):
        rows = ops.nonzero(of_language(ops, [own == rules for own in tables], languages) == 1)
        texts = ops.scatter(texts, rows, ops.rewrite(ops.gather(texts, rows), *rules))
    return texts


def of_language(ops: TextOperations, values: Sequence[int], languages: Array) -> Array:
    """`values` has one for each language; one past the last has 0."""
    return ops.take(ops.integers([*values, 0]), languages)


def is_among(ops: TextOperations, codes: Array, characters: str) -> Array:
    ascending = ops.integers([*sorted(set(map(ord, characters))), 2**62])
    return ops.take(ascending, ops.search(ascending, codes)) == codes


def literal(text: str) -> str:
    """For a pattern."""
    return "".join(rf"\x{{{ord(character):x}}}" for character in text)
