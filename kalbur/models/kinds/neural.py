"""The models that run on torch."""

from kalbur.models.kinds.kind import ModelKind
from kalbur.models.settings.neural import LstmSettings, TransformerSettings, UlmfitSettings

KINDS = {
    "transformer": ModelKind("transformer.estimator.Transformer", TransformerSettings, "restored", neural=True),
    "lstm": ModelKind("recurrent.lstm.Lstm", LstmSettings, "folded", neural=True),
    "ulmfit": ModelKind("recurrent.ulmfit.Ulmfit", UlmfitSettings, "folded", neural=True, unlabelled=True),
}
