import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kalbur.errors import InputError
from kalbur.models.counts.embedded import oversample
from kalbur.models.counts.embeddings import WordMeans
from kalbur.models.counts.learner import Rows
from kalbur.models.settings.counts import EmbeddingSettings
from tests.small_counts import examples, fit, predicted, topics

NAMES = ("word2vec_xgboost", "doc2vec_xgboost")
TRAIN, TEXTS = topics(90, 3), topics(12, 3, seed=1).texts
THINNED = {"sample": 0.01}  # so that inference draws random numbers for this too
OTHER_PROCESS = """
import json, sys
from pathlib import Path
from tests.models.test_embeddings import NAMES, TEXTS, THINNED, TRAIN, fit
found = {}
for name in NAMES:
    refitted = fit(name, TRAIN, "abc", **THINNED)
    loaded = type(refitted)(refitted.settings, refitted.labels).load(Path(sys.argv[1]) / name, None)
    found[name] = [model.embedding.transform(TEXTS)[0].tolist() for model in (loaded, refitted)]
print(json.dumps(found))
"""


@pytest.fixture(scope="module")
def models():
    return {name: fit(name, TRAIN, "abc", **THINNED) for name in NAMES}


@pytest.mark.parametrize("name", NAMES)
def test_a_text_gets_the_same_vector_in_any_batch(models, name):
    embedding = models[name].embedding
    together, _ = embedding.transform(TEXTS)
    assert len(np.unique(together, axis=0)) == len(TEXTS)
    np.testing.assert_array_equal(embedding.transform(TEXTS[::-1])[0], together[::-1])
    np.testing.assert_array_equal(np.vstack([embedding.transform([text])[0] for text in TEXTS]), together)


def test_a_process_with_another_hash_seed_loads_and_fits_the_same_vectors(models, tmp_path):
    for name, model in models.items():
        (tmp_path / name).mkdir()
        model.save(tmp_path / name)
    seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    printed = subprocess.check_output(
        [sys.executable, "-c", OTHER_PROCESS, tmp_path],
        env=os.environ | {"PYTHONHASHSEED": seed},
        cwd=Path(__file__).parents[2],
    )
    expected = {name: [model.embedding.transform(TEXTS)[0].tolist()] * 2 for name, model in models.items()}
    assert json.loads(printed) == expected


def test_the_mean_is_weighted_by_tfidf():
    embedding = WordMeans(EmbeddingSettings(dimensions=4, min_count=1, epochs=1))
    embedding.fit(["kargo kargo geç", "kargo hızlı", "kargo"])
    common, rare = embedding.vectors[embedding.words.get_indexer(["kargo", "geç"])]
    idf = np.log(4 / 2) + 1
    vectors, known = embedding.transform(["kargo geç kargo bilinmez", "bilinmez"])
    np.testing.assert_allclose(vectors, [(2 * common + idf * rare) / (2 + idf), np.zeros(4)], rtol=1e-5)
    assert known.tolist() == [True, False]


def test_inference_finds_what_gensims_own_does(models):
    embedding = models["doc2vec_xgboost"].embedding
    ours, _ = embedding.transform(TRAIN.texts)
    theirs = np.array([embedding._frozen.infer_vector(text.split(), 0.1, 0.005, 10) for text in TRAIN.texts])
    assert np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > 0.9


@pytest.mark.parametrize("name", NAMES)
def test_words_of_unlabelled_text_are_learnt(name):
    train = examples(["harika güzel", "berbat kötü"] * 20, [0, 1] * 20)
    assert fit(name, train).scores(["şahane"]).known.tolist() == [False]
    model = fit(name, train._replace(unlabelled=["harika şahane güzel", "berbat rezil kötü"] * 50), column_sample=1)
    assert model.scores(["şahane"]).known.tolist() == [True]
    assert predicted(model, ["harika güzel", "berbat kötü"]) == [0, 1]


@pytest.mark.parametrize("name", NAMES)
def test_too_little_text_is_refused(name):
    with pytest.raises(InputError, match="No word occurs 2 times"):
        fit(name, examples(["bir", "iki"], [0, 1]))


def rows_of(sizes):
    classes = np.repeat(np.arange(len(sizes)), sizes)
    values = (classes[:, None] * 10 + np.random.default_rng(0).random((len(classes), 2))).astype(np.float32)
    return Rows(values, classes, np.ones(len(classes)))


@settings(max_examples=25)
@given(sizes=st.lists(st.integers(0, 7), max_size=4), share=st.sampled_from([0, 0.5, 1]))
def test_smote_fills_each_class_from_its_own_rows(sizes, share):
    rows = rows_of([*sizes, 12])
    filled = oversample(rows, share, seed=0)
    assert np.bincount(filled.classes).tolist() == [size and max(size, 12 * share) for size in [*sizes, 12]]
    np.testing.assert_array_equal(filled.values[: len(rows.values)], rows.values)
    assert (filled.values // 10 == filled.classes[:, None]).all()
    np.testing.assert_allclose(filled.weights, 1)


def test_smote_makes_new_points():
    assert len(np.unique(oversample(rows_of([2, 12]), 1, seed=0).values, axis=0)) == 24


def test_smote_leaves_balanced_weights_balanced():
    rows = rows_of([2, 10])
    filled = oversample(rows._replace(weights=np.array([3.0, 0.6])[rows.classes]), 1, seed=0)
    np.testing.assert_allclose(np.bincount(filled.classes, filled.weights), [6, 6])
