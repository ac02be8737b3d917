"""The table of model names."""

from kalbur.models.kinds import counts, neural
from kalbur.models.kinds.kind import ModelKind
from kalbur.models.settings import Settings

MODELS = counts.KINDS | neural.KINDS | {"ensemble": ModelKind("ensemble.Ensemble", Settings, "raw", neural=True)}
ENSEMBLE_MEMBERS = ("linear", "transformer")

__all__ = ["ENSEMBLE_MEMBERS", "MODELS", "ModelKind"]
