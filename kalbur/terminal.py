"""Plain tables for a terminal or a log."""

import re
from collections.abc import Iterable, Mapping, Sequence

CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]], width: int | None = None) -> str:
    """Numbers to the right, text to the left. Control characters are spelled out, so a cell cannot drive the screen."""
    values = [header, *rows]
    cells = [[_cell(value, width) for value in row] for row in values]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    numeric = [any(type(value) in (int, float) for value in column) for column in zip(*values, strict=True)]
    cells.insert(1, ["-" * size for size in widths])
    layout = "  ".join(f"{{:{'>' if right else '<'}{size}}}" for right, size in zip(numeric, widths, strict=True))
    return "\n".join(layout.format(*row).rstrip() for row in cells)


def format_counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items()) or "nothing"


def _cell(value: object, width: int | None) -> str:
    shown = (
        "NULL" if value is None else str(round(value, 4) if isinstance(value, float) and abs(value) > 1e-3 else value)
    )
    shown = CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), shown)
    return shown if width is None or len(shown) <= width else shown[: width - 1] + "…"
