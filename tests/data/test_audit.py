import pandas as pd
import pytest

from kalbur.data.audit import COLUMNS, audit
from kalbur.data.near_duplicates import find_near_duplicates

LATE = "Kargom üç haftadır elime ulaşmadı ve kimse telefonlara bakmıyor"


@pytest.fixture(scope="module")
def findings(sentences):
    rows = pd.DataFrame(
        [
            ("Ürün kırık geldi", "iade", "train"),
            ("URUN KIRIK GELDI", "iade", "train"),
            ("ürün kırık geldi", "kargo", "train"),
            (LATE, "kargo", "train"),
            (f"{LATE} yine", "kargo", "test"),
            ("Faturam yanlış", "fatura", "test"),
            *((text, "kargo", "train") for text in sentences(8)),
        ],
        columns=["text", "label", "split"],
    )
    near = find_near_duplicates(rows.text)
    rows.loc[len(rows)] = ("Ürün kırık geldi", "iade", "train")  # generated after the search
    out_of_fold = pd.DataFrame({"iade": [0.2, 0.4, 0.95, 0.1], "kargo": [0.8, 0.6, 0.05, 0.9]})
    table = audit(rows, near, out_of_fold)
    return lambda kind, *columns: table.loc[table.kind == kind, list(columns)].to_numpy().tolist()


def test_duplicates(findings):
    assert findings("duplicate", "row", "label", "score") == [[0, "iade", 2]]


def test_conflicts_suggest_the_majority(findings):
    assert findings("conflicting_labels", "row", "suggested_label", "detail") == [
        [2, "iade", "This text is labelled iade: 2, kargo: 1"],
        [0, None, "This text is labelled iade: 2, kargo: 1"],
    ]


def test_tiny_classes_include_labels_with_no_train_row(findings):
    assert findings("tiny_class", "row", "label", "score") == [[None, "fatura", 10], [None, "iade", 8]]


def test_wrong_labels_are_ranked_by_margin(findings):
    assert findings("likely_wrong_label", "row", "suggested_label", "score") == [
        [2, "iade", pytest.approx(0.9)],
        [0, "kargo", pytest.approx(0.6)],
    ]


def test_near_duplicates_across_the_split(findings):
    assert findings("near_duplicate_across_split", "row", "split", "other_text") == [[4, "test", LATE]]


def test_sound_data_has_no_findings(sentences):
    rows = pd.DataFrame({"text": sentences(20), "label": ["a", "b"] * 10, "split": "train"})
    table = audit(rows, find_near_duplicates(rows.text), pd.DataFrame())
    assert (len(table), list(table.columns)) == (0, COLUMNS)
