from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """A group of settings. One that is None is sized at a run's first launch."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
