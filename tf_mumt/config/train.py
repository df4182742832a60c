"""The budget, the stages and the devices."""

from pathlib import Path
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from tf_mumt.config.section import Section

Objective = Literal["back_translation", "cross_translation", "supervised", "mass", "lexicon"]
OBJECTIVES: tuple[Objective, ...] = get_args(Objective)
WITH_LATENTS: tuple[Objective, ...] = ("back_translation", "cross_translation")  # those of EM
DEFAULT_MINUTES = 10.0
IMPROVING_MINUTES = 3.0


class Stage(Section):
    name: str = Field(min_length=1, max_length=40)
    share: float = Field(1.0, gt=0)
    objectives: dict[Objective, Annotated[float, Field(ge=0)]]
    rate: float = Field(1.0, gt=0)
    hand_over: bool = False

    @model_validator(mode="after")
    def _has_an_objective(self) -> Self:
        if not any(self.objectives.values()):
            raise ValueError(f"stage {self.name!r} needs an objective with a weight above 0")
        return self


# A run weighs their objectives by its data.
DEFAULT_STAGES = (
    Stage(name="warm start", share=0.4, objectives={"lexicon": 1, "supervised": 1}),
    Stage(name="EM", share=0.6, objectives=dict.fromkeys((*WITH_LATENTS, "lexicon", "supervised"), 1)),
)


class TrainConfig(Section):
    minutes: float | None = Field(None, gt=0)
    steps: int | None = Field(None, ge=1)
    stages: tuple[Stage, ...] = DEFAULT_STAGES  # with none, there is no network
    em: bool = True  # for the default stages
    e_step: Literal["greedy", "sample"] = "greedy"
    aligned_embeddings: bool = True
    mining_rounds: int | None = Field(None, ge=0, le=20)
    phrase_words: int | None = Field(None, ge=1000)
    noise: float = Field(0.0, ge=0, le=1)
    latent_languages: Annotated[int, Field(ge=1)] | Literal["all"] = 1
    temperature: float = Field(2.0, gt=0)
    batch_tokens: int | None = Field(None, ge=16, le=10_000_000)
    accumulation: int = Field(1, ge=1, le=4096)
    precision: Literal["float32", "bfloat16", "float16"] | None = None
    optimizer: Literal["muon", "adam"] | None = None
    learning_rate: float | None = Field(None, gt=0)
    warmup_steps: int = Field(40, ge=0)
    clip_norm: float = Field(1.0, gt=0)
    label_smoothing: float | None = Field(None, ge=0, lt=1)
    softmax_samples: int | None = Field(None, ge=0)
    averaging: float = Field(0.995, ge=0, lt=1)
    evaluations: int = Field(10, ge=1)
    patience: int | None = Field(None, ge=1)
    checkpoint_minutes: float = Field(1.0, gt=0)
    keep_checkpoints: int = Field(3, ge=2)
    start_from: Path | None = None

    @property
    def objectives(self) -> set[Objective]:
        """Those that some stage may train on."""
        named = {name for stage in self.stages for name, weight in stage.objectives.items() if weight}
        return named if self.em or self.lists_stages else named - set(WITH_LATENTS)

    @property
    def lists_stages(self) -> bool:
        return self.stages != DEFAULT_STAGES

    @property
    def has_phrases(self) -> bool:
        return not self.stages or "lexicon" in self.objectives

    @model_validator(mode="after")
    def _one_budget(self) -> Self:
        if self.minutes is not None and self.steps is not None:
            raise ValueError("give train.minutes or train.steps, not both")
        return self


class DistributeConfig(Section):
    replicas: int | None = Field(None, ge=1, le=256)
    timeout_seconds: float = Field(300.0, ge=5)
