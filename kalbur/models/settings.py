"""Each model's settings. They stand apart from the models so that reading a config imports no solver."""

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt


class Settings(BaseModel):
    """A table of the config. An unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class LinearSettings(Settings):
    c: PositiveFloat | None = None  # None: chosen on validation rows
    naive_bayes: float | None = Field(None, ge=0, le=2)  # the power of the log-count ratios; None: chosen likewise


class TransformerSettings(Settings):
    backbone: str = "dbmdz/bert-base-turkish-cased"
    epochs: PositiveInt | None = None  # None: 3 to 10, more for a small table
    patience: PositiveInt = 2
    batch_size: PositiveInt = 32
    learning_rate: PositiveFloat | None = None  # None: 4e-5 at a width of 768, more for a narrower model
    weight_decay: float = Field(0.01, ge=0)
    max_tokens: int = Field(256, ge=8)
    freeze_embeddings: bool = True
    seed: int = 0
