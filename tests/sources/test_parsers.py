"""The parsers that the executors run, on bytes alone."""

import csv
import io
import json
from functools import partial
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kalbur.errors import InputError
from pipelines.sources.columns import Request
from pipelines.sources.text import delimited, jsonlines
from pipelines.sources.text.blocks import Block, join_blocks

COLUMNS = ("id", "text")


def run(name, parser_for, content, keys, cuts=()):
    """Parse as the executors do, in blocks that start at the lines `cuts`, from the smallest chunks that can arrive."""
    lines = io.BytesIO(content).readlines()
    starts = sorted({0, *(cut for cut in cuts if cut < len(lines))})
    parts = {(name, start): lines[start:end] for start, end in pairwise([*starts, len(lines)])}
    parser, rows = parser_for([line.decode() for line in lines]) if cuts else None, {}

    def parse(carried):
        blocks = {place: Block(place[1] == 0, parser=parser, unfinished=left) for place, left in carried.items()}
        for place, block in blocks.items():
            rows[place] = [
                row for cells in block.read(parts[place], parser_for, keys) for row in zip(*cells, strict=True)
            ]
        return blocks

    join_blocks(parse({place: [] for place in parts}), parse, str)
    return [row for place in parts for row in rows[place]]


def parse_csv(content, columns=COLUMNS, cuts=()):
    content = content.encode() if isinstance(content, str) else content
    return run("a.csv", partial(delimited.parser_for, Request(columns)), content, columns, cuts)


def parse_json(content):
    return run("a.jsonl", jsonlines.parser_for, content.encode(), COLUMNS)


@settings(max_examples=300)
@given(
    parts=st.lists(
        st.sampled_from(['"', '""', ",", "\n", "a", '1,"a\n', 'b"\n', '2,"\n3,c\n"\n', "4,d\n"]), max_size=12
    ),
    cuts=st.sets(st.integers(1, 12), min_size=1),
)
def test_blocks_give_what_one_pass_gives_wherever_they_are_cut(parts, cuts):
    def outcome(cuts):
        try:
            return parse_csv("id,text\n" + "".join(parts), cuts=cuts)
        except InputError as error:
            return str(error)

    assert outcome(cuts) == outcome(())


@given(
    texts=st.lists(st.text('aZ09çğıİşÜ ,;|\t"\\\n\r').map("ş{}".format), max_size=5),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1254"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.booleans(),
)
def test_csv_round_trip(texts, separator, encoding, quoting, title):
    rows = [(f"{number:03}", text) for number, text in enumerate(texts)]
    out = io.StringIO()
    csv.writer(out, delimiter=separator, quoting=quoting).writerows([["Başvurular"], []] * title + [COLUMNS, *rows])
    assert parse_csv(out.getvalue().encode(encoding)) == rows


@given(rows=st.lists(st.tuples(st.integers(), st.none() | st.text()), max_size=5), escape=st.booleans())
def test_json_round_trip(rows, escape):
    content = "\n".join(json.dumps({"text": text, "id": id}, ensure_ascii=escape) for id, text in rows)
    assert parse_json(content) == [(str(id), text) for id, text in rows]


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("sep=;\nid;text\n1;a,b\n", [("1", "a,b")]),
        ("id,text\r1,a\r2,b", [("1", "a"), ("2", "b")]),
        ("id,text\n\n1,\n,\n2\n3,NA\n", [("1", None), ("2", None), ("3", "NA")]),
        ('id, text\n1, "a, b"\n', [("1", "a, b")]),
        ("id,text\n1,a,\n2,b,\n", [("1", "a"), ("2", "b")]),
        ("id,text\n1,a\n\ufeffid,text\n2,b\n", [("1", "a"), ("2", "b")]),
        ("id,text\n1,text\nID,TEXT\n2,b\n", [("1", "text"), ("2", "b")]),
        ('id,text\n1,Ekran 15" çok iyi\n', [("1", 'Ekran 15" çok iyi')]),
        ("\ufeffid\ttext\n1\t😊 Ċ\n2\t😊\n".encode("utf-16-be"), [("1", "😊 Ċ"), ("2", "😊")]),
        ("id\ttext\n1\t😊 Ċ\n2\t😊".encode("utf-16"), [("1", "😊 Ċ"), ("2", "😊")]),
        ("id,text\n1,\u200b\n", [("1", "\u200b")]),
    ],
)
def test_csv_forms(content, rows):
    assert parse_csv(content) == rows


def test_one_column_has_no_separator():
    assert parse_csv('text\na, b; c\n"d\ne"\n', ("text",)) == [("a, b; c",), ("d\ne",)]
    assert parse_csv("\ttext\n0\ta\n", ("text",)) == [("a",)]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('id,text\n1,"a\nb"\n2,"gizli\n3,c\n', "line 4 starts a row with a quote that is never closed"),
        ("Rapor\nid,text\n1,a\n2,gizli, b\n", "line 4 has 3 cells, but the header has 2"),
        ("id,text,label\n1,a,x\n2,gizli, b,\n", "line 3 has 4 cells"),
        ("id,text\n1,a\ntext,id\ngizli,2\n", "line 3 repeats the header in another order"),
        ("id,text\n1,a\n".encode("utf-16") + b"2,gizli\n3,b\n", "line 3 is cut short, or is not UTF-16"),
        ("id,text\n1,a\n".encode("utf-16") + b"2,gizli\r\n", "line 3 is cut short, or is not UTF-16"),
        ("id,text,TEXT\n1,gizli,b\n", "more than one column matches 'text'"),
        ("id;txt\n1;gizli\n", "no column 'text'. The columns are: 'id', 'txt'. Did you mean 'txt'?"),
        ("No;Yorum\n1;gizli\n", "The columns are: 'No', 'Yorum'."),
        ("1,gizli\n2,b\n", "is a header with the columns id, text"),
        ('{"id": 1, "text": "gizli"}\n', "If the file is of another format, rename it"),
        ("id,text\n1,gizli ç\n".encode() + "2,ş\n".encode("cp1254"), "line 3 has bytes that are not UTF-8"),
        ("id,text\n1,gizli kırık\n".encode("cp857"), "line 2 has bytes that are not UTF-8"),
        ("id,text\n1,gizli\n".encode("utf-16-le"), "UTF-16 with no byte-order mark"),
    ],
)
def test_broken_csv_is_refused_without_its_content(content, said):
    with pytest.raises(InputError, match=r"^In a\.csv, ") as raised:
        parse_csv(content)
    assert said in str(raised.value)
    assert "gizli" not in str(raised.value)


def test_a_title_that_could_be_the_header_is_refused():
    with pytest.raises(InputError, match="line 1 and line 2 could both be the header"):
        parse_csv("Text\nid;text\n1;a\n", ("text",))


def test_json_values_are_spelled_row_by_row():
    ids = ["1", "1.0", "1.50", '"007"', "123456789012345678901234", "true", "NaN", '{"a": [1]}']
    parsed = parse_json("\n".join(f'{{"ID": {id}}}' for id in ids))
    assert [id for id, _ in parsed] == ["1", "1", "1.50", "007", ids[4], "true", None, '{"a": [1]}']


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('{"id": 2, "text": "gizli', "line 3 is not valid JSON"),
        ('{"id": 2}{"text": "gizli"}', "line 3 is not valid JSON"),
        ('[{"text": "gizli"}]', "line 3 is not a JSON object"),
        ("[" * 100_000, "line 3 is nested more than 200"),
        ('{"a":' * 201 + "1" + "}" * 201, "line 3 is nested more than 200"),
        ('{"id": [' + "9" * 5_000 + "]}", "line 3 has a number of thousands of digits"),
        (json.dumps(dict.fromkeys(range(10_001))), "over 10,000 columns"),
        ('{"id": 1, "ID": "gizli"}', "more than one column matches 'id'"),
    ],
    ids=["cut", "two", "array", "very deep", "deep", "number", "wide", "ambiguous"],
)
def test_broken_json_is_refused_without_its_content(line, said):
    with pytest.raises(InputError, match=said) as raised:
        parse_json('{"id": 1}\n\n' + line)
    assert "gizli" not in str(raised.value)
