"""The models that run on torch."""

from kalbur.models.kinds.kind import ModelKind
from kalbur.models.settings.neural import TransformerSettings

KINDS = {
    "transformer": ModelKind("transformer.estimator.Transformer", TransformerSettings, "restored", neural=True),
}
