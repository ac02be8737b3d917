"""Settings of the models that count words. docs/count-models.md describes each key."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from kalbur.models.settings import Settings

Scheme = Literal["counts", "words", "pairs", "characters", "all"]
Share = Annotated[float, Field(gt=0, le=1)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]


class LinearSettings(Settings):
    c: PositiveFloat | None = None  # None: chosen by cross-validation
    naive_bayes: float | None = Field(None, ge=0, le=2)  # the power of the log-count ratios; None: chosen likewise


class FeatureSettings(Settings):
    features: Scheme = "characters"
    vocabulary: PositiveInt = 100_000  # the commonest n-grams of each family
    select: NonNegativeInt = 0  # of those, the ones that tell most of the label; 0 keeps all


class LinearSvcSettings(FeatureSettings):
    c: PositiveFloat = 0.3
    seed: Seed = 0


class RbfSvcSettings(FeatureSettings):
    features: Scheme = "words"
    c: PositiveFloat = 2.0
    gamma: PositiveFloat | Literal["scale", "auto"] = "scale"


class LogisticSettings(FeatureSettings):
    vocabulary: PositiveInt = 50_000
    c: PositiveFloat = 10.0


class NaiveBayesSettings(FeatureSettings):
    vocabulary: PositiveInt = 40_000
    alpha: PositiveFloat = 0.05


class KnnSettings(FeatureSettings):
    neighbours: PositiveInt = 15
    sharpness: NonNegativeFloat = 3.0  # a neighbour's vote is its cosine to this power


class TreeSettings(FeatureSettings):
    features: Scheme = "counts"
    max_depth: PositiveInt | None = None
    min_leaf_rows: PositiveInt = 1
    seed: Seed = 0


class ForestSettings(TreeSettings):
    features: Scheme = "characters"
    select: NonNegativeInt = 3_000
    trees: PositiveInt = 200


class BoostingSettings(Settings):
    rounds: PositiveInt = 300
    patience: NonNegativeInt = 20  # rounds without a lower validation loss before stopping; 0 never stops
    max_depth: PositiveInt = 4
    learning_rate: Share = 0.2
    subsample: Share = 0.9
    column_sample: Share = 0.3
    gamma: NonNegativeFloat = 0.0
    bins: int = Field(32, ge=2)
    seed: Seed = 0


class XgboostSettings(FeatureSettings, BoostingSettings):
    select: NonNegativeInt = 3_000
    bins: int = Field(8, ge=2)


class BagSettings(FeatureSettings, BoostingSettings):
    features: Scheme = "counts"
    vocabulary: PositiveInt = 4_000
    max_depth: PositiveInt = 6


class EmbeddingSettings(BoostingSettings):
    dimensions: PositiveInt = 100
    window: PositiveInt = 5
    sample: float = Field(1e-3, ge=0, lt=1)  # words commoner than this are thinned out
    min_count: PositiveInt = 2
    epochs: PositiveInt | None = None  # None: up to 30, more for less text
    smote: float = Field(0.0, ge=0, le=1)  # classes are filled up to this share of the largest


class Doc2VecSettings(EmbeddingSettings):
    smote: float = Field(0.2, ge=0, le=1)
    train_words: bool = False  # skip-gram beside the documents, which is what `window` applies to
    inference_epochs: PositiveInt = 10


class LexiconSettings(Settings):
    file: Path | None = None  # None: induced from the train rows
    positive: str | None = None  # the labels that signed scores stand for
    negative: str | None = None
    size: PositiveInt = 5_000  # of an induced lexicon
    min_rows: PositiveInt = 3  # that a word must be in, to be induced

    @model_validator(mode="after")
    def _poles_are_a_pair(self) -> Self:
        poles = {self.positive, self.negative}
        if poles != {None} and (None in poles or len(poles) == 1 or self.file is None):
            raise ValueError("`positive` and `negative` name two different labels for `file`. Set all three.")
        return self
