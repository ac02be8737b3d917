"""Settings of the models that run on torch."""

from pydantic import Field, PositiveFloat, PositiveInt

from kalbur.models.settings import Settings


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
