"""What the tests of fine-tuning share."""

from kalbur.models.neural import device, loop
from kalbur.models.settings.neural import TransformerSettings
from kalbur.models.transformer import estimator, scoring
from tests.small_neural import LABELS, SETTINGS, TRAIN, VALIDATION


def fit(backbone, train=TRAIN, validation=VALIDATION, **settings):
    settings = TransformerSettings(**SETTINGS["transformer"] | {"backbone": str(backbone)} | settings)
    return estimator.Transformer(settings, LABELS).fit(train, validation)


def compute_in(patch, dtype):
    """Train and score in this precision, whatever the processor has."""
    patch.setattr(loop, "training_dtype", lambda _: dtype)
    patch.setattr(device, "training_dtype", lambda _: dtype)
    patch.setattr(scoring, "scoring_dtype", lambda _: dtype)
