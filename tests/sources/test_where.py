"""Conditions on columns of text, as CSV, JSON Lines and workbooks give them."""

import pytest

from kalbur.errors import InputError
from pipelines.sources.where import apply_where


@pytest.fixture
def passing(spark):
    def values(where, cells):
        frame = spark.sql(f"select * from values {', '.join(f'({cell!r})' for cell in cells)} as t(`Değer (1)`)")
        return [row[0] for row in apply_where(frame, where.replace("X", "`değer (1)`"), typed=False).collect()]

    return values


@pytest.mark.parametrize(
    ("where", "inside", "outside"),
    [
        ("4 < X or X = '> 4 '", ["4.5", "4,5", "1.250,75", "4.125", "4,125", "5e0"], ["4", "3,9", "n/a", ""]),
        ("try_cast(X as double) > 4", ["4.125"], ["1.250", "5 yıldız"]),
        (
            "X >= '2026-02-01 00:00:00' and year(X) = 2026",
            ["2026-02-01", "1.2.2026", "2026/03/01", "46387", "20261231", "2026-01-31T23:00-03:00"],
            ["31.12.2020", "2026/01/31", "45000", "-"],
        ),
        ("X < '2026-02-01 15:00'", ["2026-02-01T14:05:00", "2026-02-01"], ["2026-02-01 15:00:00", "yok"]),
        ("X in (4, 5) or X > 7", ["4", "5.0", "4,0"], ["3", "NaN", "inf"]),
        ("greatest(X, '2000-01-01') >= '2026-02-01'", ["1.2.2026"], ["31.12.2020"]),
        ("substr(X, 1, 7) = '2026-02'", ["2026-02-01"], ["2026-01-02", "yok"]),
        ("X like '2026-02%'", ["1.2.2026", "2026-0277"], ["2.1.2026"]),
        ("to_date(X, 'M/d/yyyy') >= '2026-02-01'", ["2/1/2026", "12/31/2026"], ["1/2/2026"]),
    ],
)
def test_text_is_compared_as_it_was_meant(passing, where, inside, outside):
    assert passing(where, inside + outside) == inside


@pytest.mark.parametrize(
    ("where", "cells", "said"),
    [
        ("X > 100", ["1.250", "900", "4,5"], "such as 1.250"),
        ("coalesce(X, 0) > 4", ["5 yıldız"], "as numbers"),
        ("X < '2026-01-15'", ["1/2/2026", "12/31/2026"], "month first"),
        ("X < '2026-01-15'", ["31122026"], "as dates"),
        ("X like '2026-02%'", ["1/2/2026", "2/15/2026"], "month first"),
        ("concat(X, ' 09:00') >= '2026-01-01 09:00'", ["31.12.2026"], "through a function"),
    ],
)
def test_a_value_that_would_lose_its_row_is_refused(passing, where, cells, said):
    with pytest.raises(InputError, match=said):
        passing(where, cells)


def test_two_columns_are_compared_only_as_what_they_are_said_to_be(spark):
    frame = spark.sql("select * from values ('01.02.2026', '05.01.2026'), ('31.01.2026', '05.02.2026') t(`@in`, out)")
    with pytest.raises(InputError, match="both are text"):
        apply_where(frame, "`@in` >= '2026-01-01' and out >= `@in`", typed=False)
    passing = apply_where(frame, "timestamp(out) >= timestamp(`@in`)", typed=False)
    assert [row.out for row in passing.collect()] == ["05.02.2026"]
