import pytest

from jobs import cli


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("review export --rows 5 x.xlsx", {"action": "export", "file": "x.xlsx", "rows": 5}),
        ("review --rows 5 export x.xlsx", {"action": "export", "file": "x.xlsx", "rows": 5}),
        ("review import --task review -- -x.csv", {"action": "import", "file": "-x.csv", "task": "review"}),
        ("models promote --task a m1", {"action": "promote", "model": "m1", "task": "a"}),
        ("models --task a", {"action": "list", "model": None}),
        ("predict bir --task a iki", {"texts": ["bir", "iki"]}),
        ("explain --task a -- -x", {"texts": ["-x"]}),
        ("forget 1 --task a 2", {"ids": ["1", "2"]}),
    ],
)
def test_options_may_stand_between_positionals(monkeypatch, line, expected):
    monkeypatch.setattr(cli, "execute", lambda _, arguments: vars(arguments))
    assert expected.items() <= cli.main(line.split()).items()


@pytest.mark.parametrize("line", ["review export a.xlsx --rows 5 b.xlsx", "train --nosuch"])
def test_what_is_left_over_is_still_refused(capsys, line):
    with pytest.raises(SystemExit):
        cli.main(line.split())
    assert "unrecognized arguments" in capsys.readouterr().err
