import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kalbur.data.labels import (
    LabelSet,
    apply_mapping,
    lookalikes,
    mask_labels,
    merges,
    placeholders,
    successors,
    unify,
    vote,
    without_placeholders,
)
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
        (["sikayet", "sikayet", "Şikâyet", "SIKAYET", "Şikayet"], ["Şikayet"] * 5),
        (["Kötü", "kotu", "Ürün", "urun", "Arıza", "ariza"], ["Kötü", "Kötü", "Ürün", "Ürün", "Arıza", "Arıza"]),
        (["İş başvurusu", "is basvurusu", "Kağıt", "Kâğıt"], ["İş başvurusu"] * 2 + ["Kağıt"] * 2),
        (["kargo.", "kargo", "."], ["kargo", "kargo", "."]),
        (["Ozkanlar", "Özkanlar"], ["Özkanlar"] * 2),
        (["KIR", "KİR", "DIŞ", "Diş", "IADE", "İADE", "İADE"], ["KIR", "KİR", "DIŞ", "Diş", "İADE", "İADE", "İADE"]),
        (["kır şikayet", "kir şikayet", "kır sikayet"], ["kır şikayet", "kir şikayet", "kır şikayet"]),
        (["1,0", "1", "5,0", "5.0", "3,00", "4,5", "4.5", "4,5"], ["1", "1", "5", "5", "3", "4,5", "4,5", "4,5"]),
        (["", " \t", None, float("nan"), "\u200b", "NA"], [None] * 5 + ["NA"]),
        ([], []),
    ],
)
def test_unify(labels, expected):
    assert unify(pd.Series(labels, dtype=object)).tolist() == expected


@pytest.mark.parametrize(
    "labels",
    [
        ["su", "şu"],
        ["olumlu", "ölümlü"],
        ["Kar", "Kâr"],
        ["acil", "açıl"],
        ["Blok C", "Blok Ç"],
        ["Kır evi", "Kir evi"],
        ["acı", "açı", "aci"],
        ["1.1", "1.10", "1", "01", "1,000"],
    ],
)
def test_labels_that_can_be_different_words_stay_apart(labels):
    assert unify(pd.Series(labels)).tolist() == labels
    assert [LabelSet(labels).meant_by(label) for label in labels] == [[label] for label in labels]


@given(st.lists(st.text("iıIİaâsşuü ", max_size=3)))
def test_unify_keeps_the_users_spellings_and_ignores_order(labels):
    once = unify(pd.Series(labels, dtype=object))
    assert set(once.dropna()) <= {label.strip() for label in labels}
    assert unify(pd.Series(labels[::-1], dtype=object)).tolist() == once.tolist()[::-1]


@given(st.lists(st.text(max_size=4)), st.text(max_size=4))
def test_any_text_can_be_a_label(labels, written):
    unified = unify(pd.Series(labels, dtype=object)).dropna().unique()
    assert set(LabelSet(unified).meant_by(written)) <= set(unified)


def test_each_merge_is_listed():
    columns = pd.DataFrame({"a": ["Şikayet", "sikayet", "kır", "oneri"], "b": ["Şikâyet", "sikayet ", "kir", "Fikir"]})
    assert merges(columns, {"fikir": "Öneri"}) == {"Şikayet": {"sikayet": 2, "Şikâyet": 1}, "Öneri": {"oneri": 1}}
    assert lookalikes(["kır", "Şikayet", "kir"]) == [["kir", "kır"]]


def test_a_placeholder_is_a_whole_cell_and_can_be_a_real_label():
    columns = pd.DataFrame({"label": ["nan", " NULL", "\\N", "#YOK", "#BAŞV!", "NA", "NA bölgesi", "none", None]})
    assert without_placeholders(columns, placeholders()).label.dropna().tolist() == ["NA bölgesi", "none"]
    assert without_placeholders(columns, placeholders(["na"])).label.dropna().tolist() == ["NA", "NA bölgesi", "none"]


def test_masking_never_makes_two_labels_one():
    kept = ["Ayşe Yılmaz", "Mehmet Demir", "destek@firma.com", "satis@firma.com"]
    assert mask_labels(pd.Series([*kept, "Hat 0532 123 45 67", None])).tolist() == [*kept, "Hat [TELEFON]", None]
    assert mask_labels(pd.Series(["destek@firma.com"])).tolist() == ["[EPOSTA]"]
    assert mask_labels(pd.Series(["destek@firma.com"]), known=kept).tolist() == ["destek@firma.com"]


def test_an_earlier_models_labels_are_followed_to_their_new_spellings():
    before = ["Şikayet", "sikayet", "5,0", "nan", "#N/A", "[EPOSTA]", "kir"]
    now = ["Şikayet", "5", "destek@firma.com", "satis@firma.com", "kır"]
    assert list(successors(before, now).values()) == ["Şikayet", "Şikayet", "5", None, None, None, "kir"]
    assert successors(["NA"], now, real_labels=["NA"]) == {"NA": "NA"}


def test_every_spelling_of_a_label_is_found_among_published_ones():
    published = LabelSet(["Şikayet", "sikayet", "kır", "kir"])
    assert published.spellings_of("sikayet") == published.spellings_of("ŞİKÂYET") == ["Şikayet", "sikayet"]
    assert (published.spellings_of("kır"), published.spellings_of("KIR")) == (["kır"], [])


def test_a_mapping_matches_any_spelling_but_no_other_word():
    labels = pd.Series(["Şikayet", "oneri", "kir", "cop", "5"])
    mapping = {"sikayet": "A", "Öneri": "B", "kır": "C", "cop": "çöp", "5,0": "5,0"}
    assert apply_mapping(labels, mapping).tolist() == ["A", "B", "kir", "çöp", "5,0"]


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
