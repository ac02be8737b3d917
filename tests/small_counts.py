"""Settings with which the count-based models fit the made-up reviews in a moment."""

_BOOSTING = {"rounds": 30}
_EMBEDDING = _BOOSTING | {"dimensions": 16, "sample": 0, "epochs": 20}

SETTINGS = {
    "random_forest": {"trees": 20},
    "xgboost": _BOOSTING,
    "bow_xgboost": _BOOSTING,
    "word2vec_xgboost": _EMBEDDING,
    "doc2vec_xgboost": _EMBEDDING,
}
