"""Finding the files of a source."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from kalbur.errors import InputError
from pipelines.sources.hadoop import File, base_name, from_statuses, list_all
from pipelines.sources.scans import literal
from pipelines.storage import Location

BOOKKEEPING = re.compile(
    r"_(SUCCESS|temporary|(common_|spark_)?metadata|(committed|started)_.*|symlink_format_manifest)"
    r"|\.(_.*|~lock.*|DS_Store|git.*|keep|ipynb_checkpoints|(spark|hive)-staging.*)"
    r"|~\$.*|.*(\.crc|_\$folder\$)|Thumbs\.db|desktop\.ini|__MACOSX"
)
DELTA_LOG = "_delta_log"


@dataclass(frozen=True)
class Listing:
    """The files and folders that a source names, and all the data files in them."""

    roots: list[str]
    files: list[File]


def locate(place: Location, base: str) -> Listing:
    """List a file, a folder or a glob. No character of `base`, the config's folder, is a wildcard."""
    spark, uri = place.spark, place.uri
    if place.exists():
        status = place.fs.getFileStatus(place.path)
        roots = [File(status.getPath().toString(), status.isDirectory(), status.getLen(), status.getModificationTime())]
    else:
        pattern = literal(base) + uri.removeprefix(base) if uri.startswith(base) else uri
        roots = _without_bookkeeping(from_statuses(spark, place.fs.globStatus(Location(spark, pattern).path)))
    if not roots:
        raise InputError(f"Nothing is at {uri}. Correct `source`; a relative path starts at the config's folder.")
    files = sorted(_walk(place, roots))
    if not files:
        raise InputError("The folder holds no data files. Check that the export ran, or correct `source`.")
    return Listing([root.uri for root in roots], files)


def _walk(place: Location, level: list[File]) -> Iterator[File]:
    """The data files at or under these entries, one depth at a time."""
    parents: dict[str, tuple[str, ...]] = {}
    while level:
        folders = {}
        for entry in level:
            parent, _, name = entry.uri.rpartition("/")
            _refuse_hidden(entry, is_root=not parents)
            if entry.is_folder:
                folders[entry.uri.rstrip("/")] = (*parents[parent], name) if parents else ()
            else:
                yield entry._replace(folders=parents.get(parent, ()))
        listed = list_all(place, (f"{uri}/" for uri in folders)) if folders else []
        parents, level = folders, _without_bookkeeping(listed)


def _without_bookkeeping(entries: Iterable[File]) -> list[File]:
    return [entry for entry in entries if not BOOKKEEPING.fullmatch(base_name(entry.uri))]


def _refuse_hidden(entry: File, is_root: bool) -> None:
    name = base_name(entry.uri)
    if name == DELTA_LOG:
        raise InputError(f"It holds a Delta table, {entry.uri.removesuffix(name)}. Set `source` to that folder itself.")
    hidden = name.startswith(".") or (name.startswith("_") and "=" not in name)
    if hidden and not (entry.is_folder and is_root):
        raise InputError(f"Spark would skip {name}, as it does names that start with _ or a dot. Rename or move it.")
