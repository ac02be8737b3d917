import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from kalbur.data import similarity
from kalbur.data.near_duplicates import find_near_duplicates


def test_pairs_are_those_of_exact_search(sentences, monkeypatch):
    monkeypatch.setattr(similarity, "_CHUNK_NGRAMS", 5000)
    texts, endings = sentences(150), sentences(150, seed=1, words=4)
    texts += [
        text[: 42 + 7 * (number % 4)] + ending for number, (text, ending) in enumerate(zip(texts, endings, strict=True))
    ]
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5)).fit_transform(texts)
    exact = np.triu((vectors @ vectors.T).toarray(), k=1)
    pairs = similarity.similar_pairs(texts, 0.7)
    assert pairs["cosine"].to_numpy() == pytest.approx(exact[pairs["left"], pairs["right"]], abs=1e-5)
    assert len(pairs) == (exact >= 0.7).sum() > 20


def test_leaked_marks_test_rows_only(sentences):
    first, second, third, fourth = sentences(4)
    texts = pd.Series([first, f"{first} ya", second, second.upper(), third, third, fourth], index=range(10, 17))
    splits = pd.Series(["train", "test", "validation", "test", "test", "test", "train", "train"], index=range(10, 18))
    leaked = find_near_duplicates(texts).leaked(splits)
    assert leaked.tolist() == [False, True, False, True, False, False, False, False]


def test_a_chain_does_not_become_one_group(sentences):
    words = sentences(1, words=320)[0].split()
    groups = find_near_duplicates(pd.Series([" ".join(words[start : start + 20]) for start in range(300)])).groups
    assert 10 <= groups.value_counts().max() <= 30


def test_one_template_gives_few_pairs_but_links_every_row(sentences):
    template = sentences(1, words=40)[0]
    near = find_near_duplicates(pd.Series([f"{template} {number}" for number in range(600)]))
    assert len(near.pairs) <= 8 * 600
    assert near.leaked(pd.Series(["train"] * 540 + ["test"] * 60)).sum() == 60


@settings(max_examples=25)
@given(st.lists(st.text(max_size=12), max_size=6))
def test_any_text_is_grouped_with_its_copy(texts):
    groups = find_near_duplicates(pd.Series(texts * 2, dtype=object)).groups.tolist()
    assert groups[: len(texts)] == groups[len(texts) :]
