import csv
import re
from hashlib import sha256

import pandas as pd
import pytest
from openpyxl import load_workbook

from kalbur.errors import InputError
from kalbur.review import sheet
from kalbur.review.choice import choose
from kalbur.review.verdicts import Correction, judge

IDS = ["007", "9007199254740993123", "12", "=A1", "'x", "1E5", "a\x01b"]
TEXTS = ["=1+1", "@ali iyi,=1+1,mi", "#N/A", "-1\n+2", "<script>\x0b", "'; drop table x", "😀" * 40_000]
ROWS = pd.DataFrame({"id": IDS, "text": TEXTS}).assign(label="+1", confidence=0.535, runner_up="-1", text_hash="h")


def test_a_workbook_holds_only_text_and_offers_hundreds_of_labels(tmp_path):
    labels = ["=1+1", "01", *(f"Müdürlük, şube {number}" for number in range(500))]
    sheet.write_sheet(tmp_path / "a.xlsx", ROWS, labels)
    book = load_workbook(tmp_path / "a.xlsx")
    assert {cell.data_type for page in book for row in page for cell in row} == {"s", "n"}
    assert [cell.value for cell in book["review"]["A"]][1:-1] == IDS[:-1]
    assert [cell.value for cell in book["review"]["C"]][1:4] == TEXTS[:3]
    [rule] = book["review"].data_validations.dataValidation
    assert (str(rule.sqref), rule.formula1) == ("G2:G8", "labels!$A$1:$A$502")
    assert [cell.value for cell in book["labels"]["A"]] == labels


def test_a_csv_file_starts_no_formula_however_excel_splits_it(tmp_path):
    sheet.write_sheet(tmp_path / "a.csv", ROWS, [])
    content = (tmp_path / "a.csv").read_bytes().decode()
    assert content.startswith("\ufeff")
    assert not re.search(r'[,;\n]"?[=+\-@]', content)
    lines = list(csv.DictReader(content[1:].splitlines(), delimiter=";"))
    assert [line["id"] for line in lines[:3]] == ["'007", "'9007199254740993123", "12"]
    assert all(row_id in sheet.readings(line["id"]) for row_id, line in zip(IDS, lines, strict=True))
    assert sheet.label_in(lines[0]["suggested"]) == "+1"
    with pytest.raises(InputError, match="exists"):
        sheet.refuse_target(tmp_path / "a.csv")


def test_the_least_sure_rows_are_chosen_without_twins():
    texts = [
        "kargo çok geç geldi",
        "KARGO COK GEC GELDI",
        "kargo çok geç geldi!",
        "fena değil",
        "idare eder",
        "???",
        "iyi",
    ]
    rows = pd.DataFrame({"id": range(7), "text": texts, "confidence": [0.5, 0.5, 0.51, 0.52, 0.6, 0.9, 0.8]})
    rows["needs_review"] = rows.text == "???"
    assert choose(rows, 9, reviewed=["Fena degil"]).id.tolist() == [5, 0, 4, 6]
    assert choose(rows, 1).id.tolist() == [5]
    assert choose(rows, 9, reviewed=texts).empty


def test_rows_are_drawn_from_three_times_as_many_whatever_their_order():
    texts = [sha256(bytes(number)).hexdigest() for number in range(200)]
    rows = pd.DataFrame({"id": range(200), "text": texts, "confidence": range(200), "needs_review": False})
    chosen = choose(rows, 20).id.tolist()
    assert chosen == sorted(chosen) == choose(rows[::-1], 20).id.tolist()
    assert len(chosen) == 20
    assert 40 < max(chosen) < 60


@pytest.mark.parametrize(
    ("written", "label"),
    [(" İADE  talebi", "İade Talebi"), ("IADE TALEBI", "İade Talebi"), ("Kır", "kır"), ("KİR", "kir"), ("1", "01")],
)
def test_case_and_spacing_are_forgiven(written, label):
    [verdict] = judge([Correction("1", written)], {"1": "h"}, ["İade Talebi", "kır", "kir", "01"])
    assert (verdict.status, verdict.label) == ("applied", label)


@pytest.mark.parametrize(
    ("written", "label"),
    [
        ("sikayet", "Şikayet"),
        ("Ödeme", "odeme"),
        ("5,0", "5"),
        ("ayşe yılmaz", "Ayşe Yılmaz"),
        ("Satis@firma.com", "satis@firma.com"),
        ("Hat 0532 123 45 67", "Hat [TELEFON]"),
    ],
)
def test_a_correction_finds_its_label_however_it_is_spelled_or_masked(written, label):
    labels = ["Şikayet", "odeme", "5", "Ayşe Yılmaz", "destek@firma.com", "satis@firma.com", "Hat [TELEFON]"]
    [verdict] = judge([Correction("1", written)], {"1": "h"}, labels)
    assert (verdict.status, verdict.label) == ("applied", label)


def test_each_correction_gets_its_own_verdict():
    cases = [
        (Correction("1", "kır", written=1), "replaced", None),
        (Correction("1", "kir", written=2), "applied", None),
        (Correction("1", "KIR", written=3), "refused", "could be kır or kir"),
        (Correction("2", "kır"), "refused", "different labels"),
        (Correction("2", "kir"), "refused", "different labels"),
        (Correction("2", "ara 0532 123 45 67"), "refused", "no label 'ara [TELEFON]'"),
        (Correction("2", " "), "refused", "has no label"),
        (Correction("2", "kır", "older"), "refused", "text has changed"),
        (Correction("3", "kır"), "refused", "No classified row"),
        (Correction(None, "kır"), "refused", "no id"),
    ]
    verdicts = judge([case[0] for case in cases], {"1": "h", "2": "h"}, ["kır", "kir"])
    for verdict, (_, status, reason) in zip(verdicts, cases, strict=True):
        assert verdict.status == status
        assert reason in verdict.reason if reason else verdict.reason is None
