import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kalbur.data.labels import apply_mapping, unify, vote
from kalbur.data.mapping_file import read_mapping, write_mapping
from kalbur.errors import InputError


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["IADE", "İade", "iade", "İade", " İADE "], ["İade"] * 5),
        (["Fatura / Ödeme", "fatura/ödeme", "Fatura / Ödeme"], ["Fatura / Ödeme"] * 3),
        (["ULAŞIM", "Ulaşım", "Ulaşım", "Ulas\u0327ım\u200b"], ["Ulaşım"] * 4),
        (["ILETIŞIM", "Iletişim", "Iletişim"], ["Iletişim"] * 3),
        (["kır", "kır", "kir", "kir", "KIR", "KİR"], ["kır", "kır", "kir", "kir", "kır", "kir"]),
        (["su", "şu"], ["su", "şu"]),
        (["", " \t", None, float("nan"), "\u200b", "NA"], [None] * 5 + ["NA"]),
        ([], []),
    ],
)
def test_unify(labels, expected):
    assert unify(pd.Series(labels, dtype=object)).tolist() == expected


@given(st.lists(st.text("iıIİaA ", max_size=3)))
def test_unify_keeps_the_users_spellings_and_ignores_order(labels):
    once = unify(pd.Series(labels, dtype=object))
    assert set(once.dropna()) <= {label.strip() for label in labels}
    assert unify(pd.Series(labels[::-1], dtype=object)).tolist() == once.tolist()[::-1]


def test_vote_takes_the_majority_and_leaves_out_ties():
    columns = pd.DataFrame(
        [["iade", "IADE", "kargo"], ["iade", "kargo", None], [None, "", None], [None, "kargo", None]],
        index=[7, 5, 3, 1],
    )
    verdict = vote(columns)
    assert verdict.labels.to_dict() == {7: "iade", 5: None, 3: None, 1: "kargo"}
    assert (verdict.ties, verdict.agreement) == (1, 0.25)


def test_alpha_by_hand():
    # 6 of 8 votes are matched; chance is (5*4 + 3*2) / (8*7).
    verdict = vote(pd.DataFrame({"first": list("aaab"), "second": list("aabb")}))
    assert verdict.agreement == 0.75
    assert verdict.alpha == pytest.approx((0.75 - 26 / 56) / (1 - 26 / 56))


@pytest.mark.parametrize("labels", [["a", None, "b"], [None], []])
def test_one_annotator_has_no_agreement(labels):
    verdict = vote(pd.DataFrame({"only": labels}))
    assert (verdict.labels.tolist(), verdict.ties, verdict.agreement, verdict.alpha) == (labels, 0, None, None)


def test_mapping_ignores_case_keeps_unlisted_labels_and_does_not_chain():
    labels = pd.Series(["IADE", "kargo", "fatura", None, "Sipariş"])
    mapping = {"iade": "Sipariş", "Kargo": "fatura", "fatura": "Ödeme"}
    assert apply_mapping(labels, mapping).tolist() == ["Sipariş", "fatura", "Ödeme", None, "Sipariş"]


@given(st.dictionaries(st.text(), st.text().filter(str.strip)), st.text())
def test_any_mapping_round_trips(tmp_path_factory, mapping, note):
    path = tmp_path_factory.getbasetemp() / "labels.toml"
    write_mapping(path, mapping, dict.fromkeys(mapping, note), dict.fromkeys(mapping.values(), note))
    assert read_mapping(path) == mapping


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'[labels]\n"a" = "b"\n"c" = d\n', "line 3"),
        (b'[labels]\n"a" = "b"\n"a" = "c"\n', "line 3"),
        (b'[labels]\n\n"a" = 3\n', "line 3: 'a' needs a new label"),
        (b'[labels]\r\n"a" = " "\r\n', "line 2: 'a' needs a new label"),
        (b'"a" = "b"\n', r"line 1: 'a' is outside \[labels\]"),
        (b"", r"no \[labels\] line"),
        ('[labels]\n"ş" = "b"\n'.encode("windows-1254"), "line 2, is not UTF-8"),
    ],
)
def test_a_bad_mapping_names_the_line(tmp_path, content, message):
    (tmp_path / "labels.toml").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_mapping(tmp_path / "labels.toml")


def test_mapping_paths_that_cannot_be_used(tmp_path):
    with pytest.raises(InputError, match="kalbur consolidate"):
        read_mapping(tmp_path / "none.toml")
    with pytest.raises(InputError, match="Cannot write"):
        write_mapping(tmp_path, {"a": "b"})
