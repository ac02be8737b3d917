import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kalbur.data.near_duplicates import find_near_duplicates
from kalbur.data.split import assign_splits, folds
from kalbur.errors import InputError


def split(texts, labels=None, given=None):
    texts = pd.Series(texts)
    labels = pd.Series(labels or ["a"] * len(texts))
    return assign_splits(texts, labels, given and pd.Series(given), find_near_duplicates(texts).groups)


def test_shares_and_stability(sentences):
    texts = sentences(2000)
    sides = split(texts)
    shares = sides.value_counts(normalize=True).to_dict()
    assert shares == pytest.approx({"train": 0.8, "validation": 0.1, "test": 0.1}, abs=0.02)
    assert split(texts[:500]).tolist() == sides[:500].tolist()
    assert split(texts[::-1]).tolist() == sides.tolist()[::-1]


def test_twins_and_near_duplicates_share_a_side(sentences):
    texts = [f"{text} ışık" for text in sentences(200)]
    sides = split(texts + [text.upper() for text in texts] + [f"{text} lütfen" for text in texts]).tolist()
    assert sides[:200] == sides[200:400] == sides[400:]


def test_given_sides_are_kept_in_any_spelling(sentences):
    given = ["Train", " EĞİTİM", "TRAIN", "val", "valid", "dev", "Doğrulama", "TEST"]
    assert split(sentences(8), given=given).tolist() == ["train"] * 3 + ["validation"] * 4 + ["test"]


@pytest.mark.parametrize("rest", ["train", None, ""])
@pytest.mark.parametrize(("kept", "made"), [("test", "validation"), ("validation", "test")])
def test_only_the_missing_side_is_carved(sentences, rest, kept, made):
    sides = split(sentences(500), given=[kept] * 100 + [rest] * 400)
    assert set(sides[:100]) == {kept}
    assert 25 < sides.eq(made).sum() < 60
    if kept == "test" or rest == "train":
        assert set(sides[100:]) == {"train", made}


def test_blank_rows_follow_their_given_twins(sentences):
    texts, given = sentences(101), ["train", "validation"] * 50 + ["test"]
    assert split(texts + texts[:100], given=given + [None] * 100).tolist() == given + given[:100]


@pytest.mark.parametrize(
    ("count", "given", "message"),
    [(2, ["train", "holdout"], "'holdout'"), (2, ["test", "test"], "No row is left"), (2, None, "too few")],
)
def test_splits_that_cannot_be_made(sentences, count, given, message):
    with pytest.raises(InputError, match=message):
        split(sentences(count), given=given)


@settings(max_examples=30)
@given(st.integers(0, 10_000), st.lists(st.sampled_from("abcdefghijklmnop"), min_size=20, max_size=20))
def test_a_tiny_table_has_three_sides_and_trains_on_every_label(sentences, seed, labels):
    texts = pd.Series(sentences(20, seed))
    sides = assign_splits(texts, pd.Series(labels), None, pd.Series(range(20)))
    assert set(sides) == {"train", "validation", "test"}
    assert set(pd.Series(labels)[sides == "train"]) == set(labels)


def test_a_table_that_is_one_group_is_split_by_text(sentences):
    sides = assign_splits(pd.Series(sentences(20)), pd.Series(["a", "b"] * 10), None, pd.Series([0] * 20))
    assert sides.value_counts().to_dict() == {"train": 18, "validation": 1, "test": 1}


def test_folds_keep_groups_whole_and_spread_each_label():
    labels, groups = pd.Series(["a"] * 20 + ["b"] * 10), pd.Series(range(30)) // 2
    numbers = folds(labels, groups)
    assert numbers.groupby(groups).nunique().max() == 1
    assert pd.crosstab(labels, numbers).to_numpy().tolist() == [[4] * 5, [2] * 5]
