"""Where the text is, how to read it and how to clean it."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Discriminator,
    Field,
    SerializerFunctionWrapHandler,
    Tag,
    model_serializer,
    model_validator,
)

from tf_mumt.config.section import Section
from tf_mumt.languages import LONGEST_TAG, canonical, is_tag

TEXT_PARTS = ("monolingual", "parallel", "dictionaries", "validation")
TextFormat = Literal[
    "text", "wrapped", "jsonl", "tsv", "csv", "spreadsheet", "usfm", "srt", "vtt", "docx", "markdown", "html"
]
PairFormat = Literal["tsv", "csv", "spreadsheet", "jsonl", "tmx", "po", "xliff", "lift", "toolbox"]
# The two kinds of parallel entry, as they appear in the place of a validation error.
ONE_FILE, ALIGNED = "<one file>", "<aligned>"


def _language(tag: str) -> str:
    if not is_tag(tag) or canonical(tag) in (*FILE_OPTIONS, "path"):
        raise ValueError(
            f"{tag[:50]!r} is not a language tag. Use up to {LONGEST_TAG} ASCII letters, digits and hyphens, "
            "starting with a letter, such as en or pt-BR"
        )
    return canonical(tag)


def _encoding(name: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), name).read()
    except (LookupError, ValueError):
        raise ValueError(f"{name!r} is not a text encoding. Try utf-8, utf-16, cp1252 or latin-1") from None
    return name


def _each_language_once(value: Any) -> Any:
    if isinstance(value, Mapping):
        tags = [canonical(str(key)) for key in value]
        if len(set(tags)) < len(tags):
            raise ValueError(f"{max(tags, key=tags.count)} is given twice (case and - or _ do not matter)")
    return value


def _as_path_entry(value: Any) -> Any:
    return {"path": value} if isinstance(value, str | Path) else value


def _lower_case(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _spelt_tab(value: Any) -> Any:
    return "\t" if _lower_case(value) in ("\\t", "tab") else value


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | Path | Mapping) else value


def _number_columns(value: Any) -> Any:
    if isinstance(value, list | tuple):
        numbered = {str(tag): str(number) for number, tag in enumerate(value, 1)}
        if len(numbered) < len(value):
            raise ValueError("a language is given twice")
        return _each_language_once(numbered)
    return _each_language_once(value)


def _share_encoding(value: Any) -> Any:
    """An `encoding` beside aligned files holds for each of them."""
    if not isinstance(value, Mapping) or "encoding" not in value:
        return _each_language_once(value)
    files = {tag: _as_path_entry(file) for tag, file in value.items() if tag != "encoding"}
    return {
        tag: {"encoding": value["encoding"], **file} if isinstance(file, Mapping) else file
        for tag, file in _each_language_once(files).items()
    }


def _ten_digits(digits: str) -> str:
    if not digits.isdecimal() or list(map(int, digits)) != list(range(10)):
        raise ValueError('give the ten digits from zero to nine, in quotation marks, as in "0123456789"')
    return digits


def _two_pairs(marks: tuple[str, ...]) -> tuple[str, ...]:
    if len(marks) not in (0, 2, 4):
        raise ValueError(
            "give the opening and the closing mark, then the two within those, as in [«, », ‹, ›]"
        )
    return marks * 2 if len(marks) == 2 else marks


def _kind_of_entry(value: Any) -> str:
    if isinstance(value, Mapping):
        return ONE_FILE if value.keys() & {"path", "columns"} else ALIGNED
    return ALIGNED if isinstance(value, AlignedFiles) else ONE_FILE


Language = Annotated[str, AfterValidator(_language)]
Encoding = Annotated[str, AfterValidator(_encoding)]
Column = Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]
Columns = Annotated[dict[Language, Column], Field(min_length=2), BeforeValidator(_number_columns)]


class Files(Section):
    """A file, a glob or a folder."""

    path: Path
    encoding: Encoding | None = None


class MonolingualFiles(Files):
    format: Annotated[TextFormat | None, BeforeValidator(_lower_case)] = None
    field: Annotated[str, Field(coerce_numbers_to_str=True)] = "text"
    sheet: Column | None = None
    split_sentences: bool = False


class MultilingualFiles(Files):
    """Files that each hold several languages: tables, memories, catalogues and dictionaries."""

    format: Annotated[PairFormat | None, BeforeValidator(_lower_case)] = None
    columns: Columns | None = None
    header: bool | None = None
    delimiter: Annotated[str, Field(pattern=r'^[^"\r\n]$'), BeforeValidator(_spelt_tab)] | None = None
    sheet: Column | None = None
    synthetic: Language | None = None  # the side that a machine made

    @property
    def languages(self) -> tuple[str, ...]:
        """Empty where only the files can tell."""
        return tuple(self.columns or ())


# Settings that stand beside paths, and so can be neither a path nor a language.
FILE_OPTIONS = tuple(
    key for key in MultilingualFiles.model_fields | MonolingualFiles.model_fields if key != "path"
)


class AlignedFiles(Section):
    """Files whose lines translate each other. In a config, each language is a key beside the settings."""

    by_language: Annotated[
        dict[Language, Annotated[Files, BeforeValidator(_as_path_entry)]],
        Field(min_length=2),
        BeforeValidator(_share_encoding),
    ]
    synthetic: Language | None = None  # the side that a machine made

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(self.by_language)

    @model_validator(mode="before")
    @classmethod
    def _gather_languages(cls, entry: Mapping[str, Any]) -> dict[str, Any]:
        files = dict(entry)
        return {"synthetic": files.pop("synthetic", None), "by_language": files}

    @model_serializer(mode="wrap")
    def _spread_languages(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        settings = serialize(self)
        return settings.pop("by_language") | settings


ParallelEntry = Annotated[
    Annotated[MultilingualFiles, BeforeValidator(_as_path_entry), Tag(ONE_FILE)]
    | Annotated[AlignedFiles, Tag(ALIGNED)],
    Discriminator(_kind_of_entry),
]
ParallelEntries = Annotated[tuple[ParallelEntry, ...], BeforeValidator(_as_list)]
MonolingualEntries = Annotated[
    tuple[Annotated[MonolingualFiles, BeforeValidator(_as_path_entry)], ...],
    Field(min_length=1),
    BeforeValidator(_as_list),
]


class CleaningConfig(Section):
    """Each switch is a reason to drop a row."""

    empty: bool = True
    too_long: bool = True
    control_characters: bool = True
    equal_sides: bool = True
    length_ratio: bool = True
    validation_overlap: bool = True
    duplicates: bool = True
    max_characters: int | None = Field(None, ge=1)
    max_ratio: float = Field(3.0, gt=1)


Marks = Annotated[str, Field(pattern=r"^\s?[^\w\s]{1,3}\s?$")]
Separator = Annotated[str, Field(pattern=r"^[.,'’٫٬·\s]?$")]


class OrthographyConfig(Section):
    """Each overrules what is learnt from a language's text."""

    letters: Annotated[str, Field(coerce_numbers_to_str=True)] | None = None
    apostrophes: Annotated[str, Field(pattern="^['’‘ʼʻ´`]*$")] | None = None
    stops: Annotated[tuple[Marks, ...], Field(min_length=1), BeforeValidator(_as_list)] | None = None
    dotted_i: bool | None = None
    digits: Annotated[str, AfterValidator(_ten_digits)] | None = None
    decimal: Separator | None = None
    thousands: Separator | None = None
    quotes: Annotated[tuple[Marks, ...], AfterValidator(_two_pairs)] | None = None
    direction: Literal["ltr", "rtl"] | None = None


class DataConfig(Section):
    monolingual: Annotated[dict[Language, MonolingualEntries], BeforeValidator(_each_language_once)] = {}
    parallel: ParallelEntries = ()
    dictionaries: ParallelEntries = ()
    validation: ParallelEntries = ()
    relatives: dict[Language, Language] = {}  # a language, and the one to learn it from
    orthography: Annotated[dict[Language, OrthographyConfig], BeforeValidator(_each_language_once)] = {}
    encoding: Encoding = "utf-8"
    cleaning: CleaningConfig = CleaningConfig()

    def entries(self, part: str) -> dict[str, ParallelEntry]:
        """Those of parallel, dictionaries or validation, each by its setting, such as data.parallel.0."""
        return {f"data.{part}.{index}": entry for index, entry in enumerate(getattr(self, part))}
