from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kalbur.data.corrected import with_corrections
from kalbur.data.fingerprints import Fingerprinter, FittedRows, data_version
from kalbur.data.quotas import quotas
from kalbur.text import BUILT_IN, Masking, clean

ROWS = pd.DataFrame(
    [
        ("kargo çok geç geldi", "kötü", "train"),
        ("ürün harika çıktı", "iyi", "train"),
        ("paket ezilmiş ve kutusu yırtılmış halde teslim edildi", "iyi", "test"),
    ],
    columns=["text", "label", "split"],
).assign(id=None, group=range(3), origin="source", leaked=False)


def corrected(*pairs, mapping=None):
    corrections = pd.DataFrame(pairs, columns=["text", "label"]).assign(id="7")
    rows = with_corrections(ROWS, corrections, mapping or {}).rows
    return rows[["label", "split", "origin"]].to_numpy().tolist()


def test_a_correction_relabels_its_text_and_moves_no_test_row():
    twins = [("KARGO COK GEC GELDI", "kötü"), ("kargo çok geç geldi", "iyi"), (ROWS.text[2], "kötü")]
    assert corrected(*twins) == [["iyi", "train", "source"], ["iyi", "train", "source"], ["kötü", "test", "source"]]


def test_a_new_text_is_a_train_row_unless_it_is_close_to_a_test_row():
    assert corrected((ROWS.text[2] + " maalesef", "kötü"), ("satıcı ilgisiz", "kötü"))[3:] == [
        ["kötü", "train", "correction"]
    ]
    assert len(corrected((ROWS.text[2] + " maalesef", "kötü"))) == 3


def test_a_correction_follows_the_mapping_once_and_brings_no_label_of_its_own():
    mapping = {"berbat": "kötü", "kötü": "iyi"}
    found = corrected(("aaa", "berbat"), ("bbb", "kötü"), ("ccc", "eski"), mapping=mapping)
    assert [label for label, *_ in found[3:]] == ["kötü", "kötü"]
    assert len(corrected(("ccc", "eski"))) == 3


def fingerprints(texts, secret="secret", masking=BUILT_IN):
    return Fingerprinter(secret).of(texts, clean(texts, masking))


def test_fitted_rows_are_known_again_only_with_the_secret(tmp_path):
    file = tmp_path / "rows.npz"
    FittedRows.of("secret", fingerprints(["Çok güzel"]), ["007"]).save(file)
    fitted = FittedRows.load(file, Fingerprinter("secret"))
    assert fitted.has_texts(fingerprints(["cok  GUZEL", "çok kötü"])).tolist() == [True, False]
    assert fitted.has_ids(["007", "7"]).tolist() == [True, False]
    assert not fitted.has_texts(fingerprints(["Çok güzel"], "other")).any()
    assert FittedRows.load(file, Fingerprinter("other")) is None
    file.write_bytes(file.read_bytes()[:100])
    assert FittedRows.load(file, Fingerprinter("secret")) is None


@given(st.lists(st.sampled_from(["kargo", "PLC-123456", "0555 000 00 00", "adım Ayşe Örnekoğlu", "<b>"]), min_size=1))
def test_a_stored_text_is_known_however_it_was_masked(words):
    raw = [" ".join(words)]
    fingerprinter = Fingerprinter("secret")
    for before, after in permutations(
        [BUILT_IN, Masking({"POLICE": r"PLC-\d{6}"}), Masking(allow=("Ayşe Örnekoğlu",))], 2
    ):
        stored = clean(raw, before)
        known = fingerprinter.of_stored(stored, fingerprinter.to_store(raw, stored))
        assert FittedRows.of("secret", fingerprints(raw, masking=after), []).has_texts(known).all()


def test_the_data_version_follows_the_content_and_not_the_order():
    assert data_version(ROWS) == data_version(ROWS[::-1]) != data_version(ROWS.assign(label="iyi"))


STRATA = st.lists(st.tuples(st.integers(0, 2), st.integers(1, 10**9), st.integers(1, 10**6)), min_size=1, max_size=30)


@settings(max_examples=25)
@given(STRATA, st.integers(100, 10**6))
def test_a_sample_keeps_to_its_limits_and_loses_no_label(strata, max_rows):
    side, rows, width = np.array(strata).T
    taken = quotas(pd.DataFrame({"side": side, "rows": rows, "bytes": rows * width}), max_rows, 2**28)
    assert taken.max_rows.sum() <= max_rows
    assert taken.max_rows @ width <= 2**28
    assert taken.max_rows.between(1, rows).all()


def test_labels_keep_their_shares_and_what_is_small_stays_whole():
    strata = pd.DataFrame({"side": [0, 0, 0, 1, 1], "rows": [9_000_000, 3_000_000, 40, 1_500, 500]})
    taken = quotas(strata.assign(bytes=strata.rows), 100_000, 2**28).max_rows
    assert taken[0] / taken[1] == pytest.approx(3, rel=0.001)
    assert taken[2:].tolist() == [40, 1_500, 500]
    assert taken.sum() > 99_990
