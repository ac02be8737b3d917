"""A proposal as a commented `kalbur.toml`, and as lines for the terminal."""

import json
import re
from collections.abc import Sequence

from kalbur.data.words import text_key
from kalbur.starter.proposal import Choice, Proposal
from kalbur.text import mask

NO_ID = "No column tells rows apart, so a row is known by its content. Name an id to let rows be edited."
NO_DATE = '# updated_at = "date"  # set it for the daily summary to count by your dates, not by the night'
NO_LABEL = (
    "No column looks like a label. To train, add one with each row's class (a few hundred labelled rows are a start; "
    "the rest may stay blank), or use another table with the same text column."
)


def task_name(source: str) -> str:
    """A name that suits SQL, from the last part of the source that has no wildcard."""
    last = next((part for part in reversed(source.split("/")) if part and not re.search(r"[*?]", part)), "")
    stem = re.sub(r"(?i)(\.(csv|tsv|txt|tab|psv|jsonl?|ndjson|parquet|pq|xls[xm]|gz))+$", "", last)
    return re.sub(r"[^a-z0-9]+", "_", text_key(stem)).lstrip("_0123456789")[:40].rstrip("_") or "texts"


def config_text(proposal: Proposal, source: str, name: str) -> str:
    lines = [
        f"# Proposed by `kalbur init` from {proposal.rows:,} rows. docs/configuration.md has every key.",
        'warehouse = "warehouse"  # a folder or a URI, for the tables and the models',
        "",
        f"[tasks.{name}]",
        f"source = {_toml_string(source)}  # the rows to classify",
        _setting("id", [proposal.id]) if proposal.id else f'# {NO_ID}\n# id = "id"',
        _setting("text", proposal.text),
        _setting("updated_at", [proposal.updated_at]) if proposal.updated_at else NO_DATE,
        "# Columns in `keep` are copied to the output as they are, unmasked.",
        _setting("keep", proposal.keep, as_list=True),
        '# mode = "snapshot"  # delete rows that have left the source',
        "target_precision = 0.9  # rows too unsure to be right this often are marked needs_review",
        "",
        *_training(proposal, source, name),
    ]
    return "\n".join([*lines, ""])


def reasons(proposal: Proposal) -> list[tuple[str, str, str]]:
    """Each setting, its column and why."""
    settings: dict[str, Sequence[Choice | None]] = {
        "id": [proposal.id],
        "text": proposal.text,
        "label": proposal.labels[:1],
        "or label": proposal.labels[1:],
        "split": [proposal.split] if proposal.labels else [],
        "updated_at": [proposal.updated_at],
        "keep": proposal.keep,
    }
    return [(key, mask(one.column), one.why) for key, choices in settings.items() for one in choices if one]


def _training(proposal: Proposal, source: str, name: str) -> list[str]:
    top = [
        f"[tasks.{name}.training]",
        f"source = {_toml_string(source)}  # the labelled rows; blank labels are left out",
    ]
    if not proposal.labels:
        return [f"# {NO_LABEL}", *(f"# {line}" for line in [*top, 'label = "label"'])]
    return [
        *top,
        _setting("label", proposal.labels[:1]),
        *(f"# {_setting('label', [other])}" for other in proposal.labels[1:]),
        *([_setting("split", [proposal.split])] if proposal.split else []),
        'models = ["linear"]  # add "transformer" to fine-tune Turkish BERT as well',
    ]


def _setting(key: str, choices: list[Choice], as_list: bool = False) -> str:
    if len(choices) == 1 and not as_list:
        return f"{key} = {_toml_string(choices[0].column)}  # {choices[0].why}"
    items = "".join(f"\n    {_toml_string(choice.column)},  # {choice.why}" for choice in choices)
    return f"{key} = [{items}\n]" if choices else f"{key} = []"


def _toml_string(text: str) -> str:
    """A TOML string, on one line and with no invisible character, so that it is also safe in a comment."""
    escaped = json.dumps(text, ensure_ascii=False)
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08x}" for letter in escaped)
