"""`kalbur drop-column`: removes a column that has left `keep` from a classified table, and from its history."""

from dataclasses import replace

from kalbur.config import Task
from kalbur.errors import InputError, suggest
from pipelines.rows import kept_in, kept_names, output_name, with_one_spelling
from pipelines.run import recorded_run
from pipelines.sources.columns import key
from pipelines.table_settings import TableSettings
from pipelines.warehouse import Warehouse


def drop_column(warehouse: Warehouse, tasks: dict[str, Task], typed: str) -> list[str]:
    """Drop the column from each of these tasks' tables that has it, and return those tables."""
    tables = {name: table for name in tasks if warehouse.has(table := f"{name}_classified")}
    stored = {name: kept_in(warehouse.read(table)) for name, table in tables.items()}
    spellings = {key(typed), key(output_name(typed))}
    found = {name: column for name, columns in stored.items() for column in columns if key(column) in spellings}
    if not found:
        columns = sorted({column for columns in stored.values() for column in columns})
        offer = suggest(typed, columns) if columns else "No column has been kept."
        raise InputError(f"No classified table has a kept column '{typed}'. {offer}")
    for name, column in found.items():
        if key(column) in map(key, kept_names(with_one_spelling(tasks[name])).values()):
            raise InputError(f"'{typed}' is still in `keep` of {name}, so the next night would write it. Take it out.")
    for name, column in found.items():
        with recorded_run(warehouse, name, "drop-column"), warehouse.writing(tables[name]):
            _drop(warehouse, tables[name], column)
    return [tables[name] for name in found]


def _drop(warehouse: Warehouse, table: str, column: str) -> None:
    """By a rewrite: Delta's own DROP COLUMN leaves the values in the files, and shuts out older readers."""
    warehouse.overwrite(table, warehouse.read(table).drop(column))
    warehouse.purge_history(table)
    settings = TableSettings.read(warehouse, table)
    assert settings
    kept = {path: decision for path, decision in settings.kept.items() if path.partition(".")[0] != column.lower()}
    warehouse.set_properties(table, replace(settings, kept=kept).properties)
