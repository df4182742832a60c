"""How runs of format 1 split their corpora. They resume only if it reads the same, so it must not change."""

import regex

_BOUNDARY = regex.compile(
    r"""
    (?: \n
      | [。！？｡]++ [\p{Pe}\p{Pf}]*+
      | (?= [\p{Sentence_Terminal}…] ) (?<! [\p{Sentence_Terminal}…] )
        # A full stop after an initial, a short title or an ordinal: J., z., Dr., Mrs., 3.
        (?! (?<= \b (?: \p{L} | \p{Lu}\p{Ll} | \p{Lu}[b-df-hj-np-tv-xz]{2} | Prof | \d{1,2} ) ) \.\s )
        [\p{Sentence_Terminal}…]++ (?: ["'\p{Pe}\p{Pf}\p{Pi}] | \s»(?=\s) )*+ \s++ (?! \p{Ll} )
    )
    """,
    regex.VERBOSE,
)


def split_sentences_format_1(paragraph: str) -> list[str]:
    """At least one text, so that an empty paragraph is still counted."""
    ends = [match.end() for match in _BOUNDARY.finditer(paragraph)]
    sentences = (paragraph[start:end].strip() for start, end in zip([0, *ends], [*ends, None], strict=True))
    return [sentence for sentence in sentences if sentence] or [""]
