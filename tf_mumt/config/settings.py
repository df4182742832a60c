"""A whole config."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Self

from pydantic import (
    Field,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from tf_mumt.config.data import TEXT_PARTS, DataConfig, Language, ParallelEntry
from tf_mumt.config.model import ModelConfig, VocabularyConfig
from tf_mumt.config.section import Section
from tf_mumt.config.train import DistributeConfig, TrainConfig

UNWANTED = 0.1  # the share of the budget for a direction that `directions` leaves out, against one in it


class Config(Section):
    languages: tuple[Language, ...]
    directions: tuple[tuple[Language, Language], ...] = ()
    seed: int = Field(1, ge=0, lt=2**31)
    data: DataConfig = DataConfig()
    vocabulary: VocabularyConfig = VocabularyConfig()
    model: ModelConfig = ModelConfig()
    train: TrainConfig = TrainConfig()
    distribute: DistributeConfig = DistributeConfig()

    @field_validator("languages")
    @classmethod
    def _two_or_more(cls, languages: tuple[str, ...]) -> tuple[str, ...]:
        if len(set(languages)) < len(languages):
            twice = max(languages, key=languages.count)
            raise ValueError(f"{twice} is given twice (case and - or _ do not matter)")
        if len(languages) < 2:
            raise ValueError("give at least two, such as [en, de]")
        return languages

    @field_validator("directions", mode="wrap")
    @classmethod
    def _between_these_languages(
        cls, given: Any, parse: ValidatorFunctionWrapHandler, info: ValidationInfo
    ) -> tuple[tuple[str, str], ...]:
        languages = info.data.get("languages", ())
        with suppress(ValidationError):
            directions = parse(given)
            if all(a != b and {a, b} <= set(languages) for a, b in directions):
                return directions
        raise ValueError(
            f"each needs two of the languages ({', '.join(languages)}), the source first, and brackets of its own, "
            "as in [[en, de], [de, en]]"
        )

    @model_validator(mode="after")
    def _data_is_in_these_languages(self) -> Self:
        named = [(f"data.monolingual.{tag}", tag) for tag in self.data.monolingual]
        named += [(f"data.orthography.{tag}", tag) for tag in self.data.orthography]
        named += [(key, tag) for key, entry in self._parallel_entries() for tag in entry.languages]
        for language, relative in self.data.relatives.items():
            if language == relative or relative in self.data.relatives:
                raise ValueError(
                    f"data.relatives.{language} names {relative}, which is to learn from a relative itself. "
                    "Name one that has pairs or more text"
                )
            named += [("data.relatives", tag) for tag in (language, relative)]
        for key, tag in named:
            if tag not in self.languages:
                raise ValueError(
                    f"{key} names {tag!r}, which is not among the languages ({', '.join(self.languages)}). "
                    "Add it to languages, or remove its text"
                )
        return self

    def changed(self, **sections: dict[str, Any]) -> Self:
        """With other values in some sections, as in `changed(train={"steps": 10})`. They count as given."""
        return self.model_copy(
            update={name: getattr(self, name).model_copy(update=values) for name, values in sections.items()}
        )

    def wants(self, source: str, target: str) -> bool:
        """Whether the budget should go to a direction. Its reverse counts too: that makes its data."""
        return not self.directions or bool({(source, target), (target, source)} & set(self.directions))

    @model_validator(mode="after")
    def _synthetic_sides_exist(self) -> Self:
        for key, entry in self._parallel_entries():
            if entry.synthetic and not key.startswith("data.parallel."):
                raise ValueError(
                    f"{key}.synthetic is misplaced: validation text and word lists are taken as correct. "
                    "Put pairs that a machine made under data.parallel"
                )
            languages = entry.languages or self.languages
            if entry.synthetic and entry.synthetic not in languages:
                raise ValueError(
                    f"{key}.synthetic names {entry.synthetic!r}, which the entry does not have. "
                    f"Name the side that a machine made: one of {', '.join(languages)}"
                )
        return self

    def _parallel_entries(self) -> Iterator[tuple[str, ParallelEntry]]:
        for part in TEXT_PARTS[1:]:
            yield from self.data.entries(part).items()
