"""Sources: whatever a config names, as a DataFrame with the columns that it asks for.

Start at `reader`. It finds a table (`tables`) or files (`files`, `formats`), gives files to their format's reader
(`parquet`, `text`, `xlsx`), and applies `where` (`untyped`). `snapshots` notices a source that then changes.
"""

from pipelines.sources.reader import has_types, read_source, read_whole
from pipelines.sources.snapshots import source_failures
from pipelines.sources.timestamps import parse_timestamp

__all__ = ["has_types", "parse_timestamp", "read_source", "read_whole", "source_failures"]
