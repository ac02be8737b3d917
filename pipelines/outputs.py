"""A task's two tables, and the order of commits that never leaves a row in neither."""

from collections.abc import Collection
from functools import cached_property
from urllib.parse import quote

from delta.tables import DeltaMergeBuilder
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from kalbur.config import Task
from kalbur.errors import InputError
from pipelines import schemas
from pipelines.names import quoted
from pipelines.sources.columns import key
from pipelines.warehouse import Warehouse, conform

PUBLISHED = {"score", "refresh", "withdraw", "delete"}
REFRESHED = ["row_hash", "source_updated_at"]


class Outputs:
    """`<task>_classified` and `<task>_quarantine`. Nothing is written, or even created, before `prepare`."""

    def __init__(self, warehouse: Warehouse, name: str, task: Task, rows: StructType) -> None:
        self.warehouse = warehouse
        self.classified, self.quarantine = f"{name}_classified", f"{name}_quarantine"
        kept = [field for field in rows["kept"].dataType.fields if field.name != "id"]  # type: ignore[attr-defined]
        self.kept = [field.name for field in kept]
        self.schemas = {
            self.classified: schemas.classified(rows["id"].dataType, kept),
            self.quarantine: schemas.quarantine(rows["id"].dataType),
        }
        self.properties = {
            "kalbur.id": quote(key(task.id or "")),
            "kalbur.updated_at": quote(task.updated_at or ""),
        }
        self.existing = {table: warehouse.read(table) for table in self.schemas if warehouse.has(table)}
        self._check_fit()

    def read(self, table: str) -> DataFrame:
        """The table as it stood when the run began; empty if there is none yet."""
        nothing = self.warehouse.spark.range(1).limit(0).select()
        return conform(self.existing.get(table, nothing), self.schemas[table])

    @cached_property
    def stored_properties(self) -> dict[str, str]:
        if self.classified not in self.existing:
            return self.properties
        listed = self.warehouse.spark.sql(f"SHOW TBLPROPERTIES {self.warehouse.sql_name(self.classified)}")
        return {row.key: row.value for row in listed.collect()}

    @property
    def same_dates(self) -> bool:
        """Whether the stored dates come from the column that `updated_at` names now."""
        return self.stored_properties["kalbur.updated_at"] == self.properties["kalbur.updated_at"] != ""

    def _check_fit(self) -> None:
        start_again = f"or start again under a new task name, which leaves {self.classified} as it is"
        if self.stored_properties.get("kalbur.id") != self.properties["kalbur.id"]:
            raise InputError(
                f"{self.classified} was written with another `id` setting. Set it back, {start_again}. "
                f"If the column was only renamed, give this to `kalbur sql`: {self._setting('kalbur.id')}"
            )
        for table, frame in self.existing.items():
            stored = {field.name.lower(): field.dataType.simpleString() for field in frame.schema}
            for field in self.schemas[table]:
                now = field.dataType.simpleString()
                if (before := stored.get(field.name.lower(), now)) != now:
                    raise InputError(
                        f"The column '{field.name}' is now {now}, but {table} holds it as {before}. "
                        f"Cast it back in the source or a view, {start_again}."
                    )

    def commit(self, changes: DataFrame, kinds: Collection[str], replaces: bool) -> None:
        """Write the changes, of which `kinds` names those present. `replaces` says that published rows are touched.

        A run that is killed between two commits leaves some ids in both tables, and the next run settles them.
        """
        if "reject" in kinds:
            rejects = conform(changes.where(F.col("change") == "reject"), self.schemas[self.quarantine])
            merge = self._merge(self.quarantine, rejects, "row_key")
            merge.whenMatchedUpdate(set=_from_new(REFRESHED)).whenNotMatchedInsertAll().execute()
        if PUBLISHED & set(kinds):
            self._publish(changes.where(F.col("change").isin(*PUBLISHED)), kinds, replaces)
        if "release" in kinds:
            releases = changes.where(F.col("change") == "release").select("row_key")
            self._merge(self.quarantine, releases, "row_key").whenMatchedDelete().execute()
        if self.properties["kalbur.updated_at"] != self.stored_properties["kalbur.updated_at"]:
            self.warehouse.spark.sql(self._setting("kalbur.updated_at"))

    def prepare(self) -> None:
        """Create the tables, or add newly kept columns."""
        for table, schema in self.schemas.items():
            if table not in self.existing:
                self.warehouse.create(table, schema, self.properties)
            elif {name.lower() for name in schema.names} - {name.lower() for name in self.existing[table].columns}:
                writer = self.read(table).limit(0).write.format("delta").mode("append").option("mergeSchema", "true")
                writer.save((self.warehouse.root / table).uri)

    def _publish(self, changes: DataFrame, kinds: Collection[str], replaces: bool) -> None:
        """One commit, so that all of tonight's labels, refreshes and deletions appear at once."""
        merge, change = self._merge(self.classified, changes, "id"), F.col("new.change")
        kept = {quoted(name): F.col(f"new.kept.{quoted(name)}") for name in self.kept}
        whole = _from_new([name for name in self.schemas[self.classified].names if name not in self.kept]) | kept
        if {"delete", "withdraw"} & set(kinds):
            merge = merge.whenMatchedDelete(change.isin("delete", "withdraw"))
        if "refresh" in kinds:
            merge = merge.whenMatchedUpdate(change == "refresh", _from_new(REFRESHED) | kept)
        if "score" in kinds:
            if replaces:  # with no matched clause, Delta reads only the ids and rewrites no file
                merge = merge.whenMatchedUpdate(change == "score", whole)
            merge = merge.whenNotMatchedInsert(change == "score", whole)
        merge.execute()

    def _merge(self, table: str, rows: DataFrame, on: str) -> DeltaMergeBuilder:
        return self.warehouse.delta(table).alias("old").merge(rows.alias("new"), f"old.{on} = new.{on}")

    def _setting(self, name: str) -> str:
        """The statement that stores a property. Its value is percent-encoded, so it holds no quote."""
        table = self.warehouse.sql_name(self.classified)
        return f"ALTER TABLE {table} SET TBLPROPERTIES ('{name}' = '{self.properties[name]}')"


def _from_new(columns: list[str]) -> dict:
    return {name: F.col(f"new.{name}") for name in columns}
