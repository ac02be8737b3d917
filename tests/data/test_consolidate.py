from random import Random

import pandas as pd
import pytest

from kalbur.data.consolidate import consolidate
from kalbur.data.mapping_file import read_mapping
from kalbur.errors import InputError

TOPICS = {
    "su": ["musluk", "boru", "kesinti", "sayaç", "vana"],
    "ulaşım": ["otobüs", "durak", "şoför", "sefer", "metro"],
    "park": ["ağaç", "salıncak", "çimen", "bank", "çiçek"],
}
EXPECTED = {f"{topic} {part}": f"{topic} 0" for topic in TOPICS for part in range(4)} | {"nadir": "other"}


@pytest.fixture(scope="module")
def rows():
    random = Random(0)
    records = [
        (" ".join(["merhaba", *random.sample(words, 3)]), f"{topic} {part}", "train")
        for topic, words in TOPICS.items()
        for part in range(4)
        for _ in range(10 - part)
    ]
    return pd.DataFrame([*records, ("otobüs durak", "nadir", "train")], columns=["text", "label", "split"])


@pytest.mark.parametrize("k", [3, None])
def test_labels_join_their_topic_and_rare_ones_go_to_other(rows, k):
    result = consolidate(rows.drop(columns="split"), k, min_rows=2)
    assert (result.mapping, result.k, bool(result.silhouettes)) == (EXPECTED, 3, k is None)


def test_test_rows_are_not_read(rows):
    misleading = pd.DataFrame({"text": "otobüs durak şoför", "label": ["su 3", "nadir", "yeni"] * 50, "split": "test"})
    assert consolidate(pd.concat([rows, misleading], ignore_index=True), 3, 2).mapping == EXPECTED | {"yeni": "other"}


def test_the_file_is_grouped_with_sizes_and_top_words(rows, tmp_path):
    consolidate(rows, 3, 2).write(tmp_path / "labels.toml")
    assert read_mapping(tmp_path / "labels.toml") == EXPECTED
    *_, transport, other = (tmp_path / "labels.toml").read_text(encoding="utf-8").split("\n\n")
    sizes, words = transport.splitlines()[0].split(": ")
    assert (sizes, set(words.split(", "))) == ("# 4 labels, 34 rows", set(TOPICS["ulaşım"]))
    assert '"nadir" = "other"' in other


def test_two_labels_stay_apart(rows):
    assert consolidate(rows[rows.label.isin(["su 0", "su 1"])], None, 1).mapping == {"su 0": "su 0", "su 1": "su 1"}


@pytest.mark.parametrize(("k", "min_rows", "fix"), [(13, 2, "from 2 to 12"), (0, 2, "from 2 to 12"), (3, 99, "Lower")])
def test_impossible_requests_name_the_fix(rows, k, min_rows, fix):
    with pytest.raises(InputError, match=fix):
        consolidate(rows, k, min_rows)
