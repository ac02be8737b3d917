"""The models that count words."""

from functools import partial

from kalbur.models.kinds.kind import ModelKind
from kalbur.models.settings import counts as settings

_classic = partial(ModelKind, "counts.classic.Classic", max_rows=300_000, max_labels=100)
_embedded = partial(ModelKind, preparation="full", unlabelled=True, max_rows=300_000, max_labels=100)

KINDS = {
    "linear": ModelKind("counts.linear.Linear", settings.LinearSettings, "folded", fast=True),
    "linear_svc": _classic(settings.LinearSvcSettings, "folded", fast=True),
    "rbf_svc": _classic(settings.RbfSvcSettings, "full", max_rows=30_000),
    "logistic_regression": _classic(settings.LogisticSettings, "folded", fast=True),
    "naive_bayes": _classic(settings.NaiveBayesSettings, "folded", fast=True, max_labels=300),
    "knn": _classic(settings.KnnSettings, "folded", max_rows=50_000, max_labels=2_000),
    "decision_tree": _classic(settings.TreeSettings, "full", fast=True),
    "random_forest": _classic(settings.ForestSettings, "folded", max_rows=100_000, max_labels=50),
    "xgboost": _classic(settings.XgboostSettings, "folded"),
    "bow_xgboost": _classic(settings.BagSettings, "full"),
    "word2vec_xgboost": _embedded("counts.embedded.Word2VecBoosting", settings.EmbeddingSettings),
    "doc2vec_xgboost": _embedded("counts.embedded.Doc2VecBoosting", settings.Doc2VecSettings),
    "lexicon": ModelKind("counts.lexicon.Lexicon", settings.LexiconSettings, "full", fast=True, max_labels=100),
}
