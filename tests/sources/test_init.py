import gzip
import random
import tomllib
from itertools import cycle
from pathlib import Path

import pandas as pd
import pytest
from deltalake import write_deltalake
from hypothesis import given
from hypothesis import strategies as st

from jobs.cli import main
from kalbur.config_file import load_config
from kalbur.errors import InputError
from kalbur.starter import Proposal, config_text, propose, reasons, task_name
from kalbur.starter.proposal import Choice
from pipelines.sources.columns import Request
from pipelines.sources.failures import FileFault
from pipelines.sources.header import Header, choose_header
from pipelines.sources.sample import first_rows
from pipelines.sources.text.delimited import parser_for
from tests.made_up import reviews
from tests.sources.saved import INPUTS


def export():
    """A service desk's export, whose names mislead or say nothing."""
    rows, draw = reviews(120), random.Random(0)
    return pd.DataFrame(
        {
            "Sıra": rows.id + 1,
            "Telefon": [f"0555 000 {n:02} {n % 7:02}" for n in rows.id % 100],
            "A": [f"B-{n * 7919 % 1000:03}" for n in rows.id],
            "Ad Soyad": [draw.choice(["Ali Veli Kaya", "Ayşe Nur Ak"]) for _ in rows.id],
            "Kanal": [draw.choice(["web", "mobil"]) for _ in rows.id],
            'B "ham"': rows.text,
            "C": rows.label,
            "D": rows.split,
            "Son Güncelleme": [f"{n % 28 + 1}.12.2026 14:05" for n in rows.id],
        }
    ).astype(str)


EXPECTED = {
    "id": ["A"],
    "text": ['B "ham"'],
    "label": ["C"],
    "split": ["D"],
    "updated_at": ["Son Güncelleme"],
    "keep": ["Son Güncelleme", "Kanal"],
}


def chosen(proposal):
    settings = {}
    for setting, column, _ in reasons(proposal):
        settings.setdefault(setting, []).append(column)
    return settings


def test_values_decide_and_personal_columns_are_left_out():
    assert chosen(propose(export(), dates={"Son Güncelleme"})) == EXPECTED


def test_a_title_joins_the_text_and_a_misnamed_column_is_no_label():
    rows = reviews(120).astype(str)
    table = pd.DataFrame({"Subject": reviews(120, seed=1).text, "label": rows.text + " iade", "x": rows.label})
    assert chosen(propose(table)) == {"text": ["Subject", "label"], "label": ["x"]}


@pytest.mark.parametrize(("rows", "said"), [({"id": []}, "no rows"), ({"id": ["1", "2"]}, "No column holds sentences")])
def test_nothing_to_classify(rows, said):
    with pytest.raises(InputError, match=said):
        propose(pd.DataFrame(rows))


@given(
    name=st.text(min_size=1) | st.sampled_from(['"\n[x]', "\\", "\x7f\u2028#"]),
    source=st.text(),
    labelled=st.booleans(),
)
def test_any_name_stays_text(name, source, labelled):
    one = Choice(name, "why")
    text = config_text(Proposal(1, [one], one, [one, one] * labelled, one, one, [one]), source, task_name(source))
    (task,) = tomllib.loads(text)["tasks"].values()
    training = {"training": {"source": source, "label": name, "split": name, "models": ["linear"]}} if labelled else {}
    named = dict.fromkeys(["id", "text", "updated_at"], name)
    assert task == {"source": source, "keep": [name], "target_precision": 0.9} | named | training


def test_every_format_gives_the_same_sample(spark, write, tmp_path):
    rows = export()
    write("in/a.csv", ("Rapor;Ocak\n\n" + rows[:50].to_csv(sep=";", index=False)).encode("cp1254"))
    write("in/b.csv.gz", gzip.compress(rows[50:].rename(columns=str.lower).to_csv(index=False).encode()))
    rows.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    rows.to_excel(tmp_path / "a.xlsx", index=False, startrow=2)
    rows.to_parquet(tmp_path / "a.parquet")
    for source in ("in", "a.jsonl", "a.xlsx", "a.parquet"):
        assert first_rows(spark, source, tmp_path).equals(rows), source


def test_the_header_is_found_with_no_names_to_go_by(spark, write, tmp_path):
    clean = first_rows(spark, "clean.csv", INPUTS).to_numpy().tolist()
    assert len(clean) == 6
    for file in [*INPUTS.glob("excel*"), *INPUTS.glob("title*")]:
        assert first_rows(spark, file.name, INPUTS).to_numpy().tolist() == clean, file.name
    write("one.csv", "Yorum\ngeç geldi, kırık\niyi\nçok iyi\n")
    assert first_rows(spark, "one.csv", tmp_path).Yorum.tolist() == ["geç geldi, kırık", "iyi", "çok iyi"]
    for content in ("1,gizli\n2,kötü\n", "gizli,olumlu\niyi,olumlu\nfena,olumsuz\n"):
        with pytest.raises(InputError, match="Add a first row that names the columns"):
            first_rows(spark, write("none.csv", content).name, tmp_path)


BODY = ["kupa üç haftadır yolda kargo gelmedi,kargo", "bu kupa çok pahalı fiyatı yüksek,fiyat"]


@pytest.mark.parametrize(
    "lines",
    [
        ["komşum gizli gece gürültü yapıyor,gürültü", *BODY],
        ["gizli ürün,iade", *BODY],
        ["gizli siparişim hâlâ hazırlanıyor,Sipariş Durumu", *BODY],
        ["gizli kargom nerede kaldı acaba?,şikayet", *BODY],
        ["gizli bir şey yazmışlar buraya,iade", "iyi,olumlu", "fena,olumsuz"],
        ["gizli kargom gelmedi", "bu kupa çok pahalı", "lamba üç haftadır yolda"],
        ["gizli kargom hiç gelmedi,kargo"],
    ],
)
@pytest.mark.parametrize("columns", [(), ("yorum", "etiket")])
def test_a_first_row_of_data_is_neither_a_header_nor_quoted(lines, columns):
    sheet = [Header(number, line.split(",")) for number, line in enumerate(lines, 1)]
    for find in (lambda: parser_for(Request(columns), lines), lambda: choose_header(sheet, Request(columns))):
        with pytest.raises((InputError, FileFault), match="is a header") as raised:
            find()
        assert "gizli" not in str(raised.value)


@pytest.mark.parametrize(
    "lines",
    [
        ["A,B", *BODY],
        ["Müşteri Şikayeti,Müdürlük", *BODY],
        ["Customer Feedback,Team", *BODY],
        ["sikayet,ayse", *BODY],
        ["Müşteri Şikâyeti,İlgili Birim", *BODY],
        ["Müşteri Yorumu,Ayşe Yılmaz", *BODY],
        ["Zaman damgası,Hizmetimiz hakkında ne düşünüyorsunuz?,Grup", *(f"5.1.2026 14:05,{line}" for line in BODY)],
        ["Ad Soyad,Şifre,Doğum Tarihi,Müşteri No,Adres,Plaka", "a,b,c,d,e,f"],
    ],
)
def test_a_header_may_hold_questions_and_peoples_names(lines):
    assert parser_for(Request(()), lines).header.names == lines[0].split(",")


def test_a_declared_separator_is_no_header():
    with pytest.raises(FileFault, match="is a header"):
        parser_for(Request(()), ["sep=,", *BODY])


def test_a_file_with_no_header_is_refused_and_not_shown(spark, tmp_path, capsys):
    assert main(["init", str(INPUTS / "labels/no-header.csv"), "--config", str(tmp_path / "k.toml")]) == 2
    said = "".join(capsys.readouterr())
    assert "Add a first row that names the columns" in said
    assert "Örnekoğlu" not in said
    assert not (tmp_path / "k.toml").exists()


def test_queues_that_are_named_after_people_are_labels():
    rows = reviews(120).astype(str)
    queues = dict(zip(sorted(set(rows.label)), cycle(["Sayın Ayşe Yılmaz", "Mehmet Demir Bey"]), strict=False))
    table = pd.DataFrame({"metin": rows.text, "kuyruk": rows.label.map(queues)})
    assert chosen(propose(table)) == {"text": ["metin"], "label": ["kuyruk"]}


def test_the_command_writes_once_and_shows_no_value(spark, write, tmp_path, monkeypatch, capsys):
    write("Ocak şikâyetleri.csv", export().drop(columns="C").to_csv(index=False))
    monkeypatch.chdir(tmp_path)
    command = ["init", "Ocak şikâyetleri.csv", "--config", "yeni/k.toml"]
    assert main(command) == 0
    task, text = load_config(Path("yeni/k.toml")).tasks["ocak_sikayetleri"], Path("yeni/k.toml").read_text("utf-8")
    assert (task.source, task.updated_at, task.training) == ("../Ocak şikâyetleri.csv", "Son Güncelleme", None)
    said = capsys.readouterr().out
    assert "No column looks like a label" in said
    assert not any(value in said + text for value in ("0555", "Ali", "mobil", "kargo"))
    assert main(command) == 2
    assert Path("yeni/k.toml").read_text("utf-8") == text


@pytest.mark.slow
@pytest.mark.parametrize("source", ["dışa aktarım.xlsx", "tablo"])
def test_the_config_trains_and_classifies(spark, tmp_path, monkeypatch, capsys, source):
    export().to_excel(tmp_path / source, index=False) if "." in source else write_deltalake(tmp_path / source, export())
    monkeypatch.chdir(tmp_path)
    assert [main(command) for command in (["init", source], ["train"], ["classify"])] == [0, 0, 0]
    assert "120 read = 120 classified" in capsys.readouterr().out
