"""The models that count words."""

from kalbur.models.kinds.kind import ModelKind
from kalbur.models.settings.counts import LinearSettings

KINDS = {
    "linear": ModelKind("linear.Linear", LinearSettings, "folded", fast=True),
}
