"""The public Turkish sets that the benchmarks read from a folder. docs/results.md credits them."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from kalbur.data.near_duplicates import find_near_duplicates
from kalbur.data.split import assign_splits
from kalbur.text import clean

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@dataclass(frozen=True)
class Labelled:
    file: str
    label: str = "label"
    where: str = "true"  # Spark SQL
    query: str = "text == text"  # the same filter, for pandas

    def rows(self, data: Path) -> pd.DataFrame:
        """Cleaned and split as a training run does it."""
        table = pd.read_parquet(data / f"{self.file}.parquet").query(self.query)
        table = table.assign(text=clean(table.text.tolist()), label=table[self.label].astype(str))
        table = table[table.text.str.strip() != ""].sort_values(["text", "label", "split", "id"], ignore_index=True)
        groups = find_near_duplicates(table.text).groups
        return table.assign(group=groups, split=assign_splits(table.text, table.label, table.split, groups))

    def without_test_rows(self, data: Path) -> pd.DataFrame:
        return self.rows(data).query("split != 'test'").reset_index(drop=True)


SETS = {
    "fsmtsa": Labelled("fsmtsa"),
    "movies": Labelled("movies"),
    "bounti": Labelled("bounti"),
    "municipal": Labelled("municipal"),
    "telecom_sentiment": Labelled("telecom", "sentiment"),
    "telecom_topic": Labelled(
        "telecom", "topic", "sentiment = 'olumsuz' and topic is not null", "sentiment == 'olumsuz' and topic.notna()"
    ),
}


def pool(data: Path) -> list[str]:
    """Every distinct text of the folder."""
    files = sorted({labelled.file for labelled in SETS.values()} | {"unlabelled"})
    return pd.concat(pd.read_parquet(data / f"{file}.parquet").text for file in files).drop_duplicates().tolist()


def unseen(data: Path, rows: pd.DataFrame) -> pd.Series:
    """The folder's distinct texts in random order, less those of this table."""
    texts = pd.Series(pool(data)).sample(frac=1, random_state=0)
    return texts[~texts.isin(rows.text)]
