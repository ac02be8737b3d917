"""A task's two tables, and the order of commits that never leaves a row in neither."""

from dataclasses import replace

from delta.tables import DeltaMergeBuilder
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StructField, StructType

from kalbur.errors import InputError
from pipelines import corrections, schemas
from pipelines.names import quoted
from pipelines.remasking import joined_fingerprints, still_shown
from pipelines.retyping import is_empty
from pipelines.staging import Staged
from pipelines.table_settings import UNSETTLED, TableSettings
from pipelines.warehouse import FORMAT, FORMAT_KEY, Warehouse, conform

PUBLISHED = ("score", "refresh", "withdraw", "delete")
REFRESHED = ["text", "text_hash", "row_hash", "source_updated_at"]
NEW_IN_FORMAT_2 = ("review_reason", "text_fingerprints")


class Outputs:
    """`<task>_classified` and `<task>_quarantine`. Nothing is written, or even created, before `prepare`."""

    def __init__(
        self, warehouse: Warehouse, name: str, rows: StructType, settings: TableSettings, stored: TableSettings | None
    ) -> None:
        self.warehouse = warehouse
        self.task = name
        self.classified = f"{name}_classified"
        self.quarantine = f"{name}_quarantine"
        kept = [field for field in rows["kept"].dataType.fields if field.name != "id"]  # type: ignore[attr-defined]
        self.kept = [field.name for field in kept]
        self.schemas = {
            self.classified: schemas.classified(rows["id"].dataType, kept),
            self.quarantine: schemas.quarantine(rows["id"].dataType),
        }
        self.settings = settings
        self.stored = stored or settings
        self._open()
        self._check_fit()

    def _open(self) -> None:
        """Each at its present version, so that no later commit makes Spark work out a cached plan anew."""
        versions = {table: self.warehouse.version(table) for table in self.schemas}
        self.existing = {table: self.warehouse.read(table, at) for table, at in versions.items() if at is not None}

    def read(self, table: str) -> DataFrame:
        """The table in tonight's shape; empty if there is none yet."""
        if table not in self.existing:
            return self._empty(table)
        return conform(self._castable(self.existing[table], table), self.schemas[table])

    def _castable(self, rows: DataFrame, table: str) -> DataFrame:
        """The rows without the columns that have held only nulls, and get a type that theirs cannot be cast to."""
        return rows.drop(*(field.name for field, before in self._retyped(table) if not self._widens(field, before)))

    def _empty(self, table: str) -> DataFrame:
        return conform(self.warehouse.spark.range(1).limit(0).select(), self.schemas[table])

    @property
    def same_dates(self) -> bool:
        """Whether the stored dates come from the column that `updated_at` names now."""
        return self.stored.updated_at == self.settings.updated_at != ""

    @property
    def masking_changed(self) -> bool:
        """Whether stored texts were masked by other rules than tonight's."""
        return self.stored.masking != self.settings.masking

    @property
    def masks_anew(self) -> bool:
        """Whether stored texts or kept columns were masked in another way than tonight's."""
        decided_anew = any(self.settings.kept.get(path) != decision for path, decision in self.stored.kept.items())
        return self.masking_changed or decided_anew

    @property
    def rewrites(self) -> bool:
        """Whether every stored row is written again tonight, since it is masked or typed in another way."""
        widened = self.classified in self.existing and any(self._widens(*one) for one in self._retyped(self.classified))
        return self.masks_anew or widened

    def _check_fit(self) -> None:
        start_again = f"or start again under a new task name, which leaves {self.classified} as it is"
        if self.stored.id != self.settings.id:
            new_id = {"kalbur.id": self.settings.properties["kalbur.id"]}
            statement = self.warehouse.properties_statement(self.classified, new_id)
            raise InputError(
                f"{self.classified} was written with another `id` setting. Set it back, {start_again}. If the column "
                f"was only renamed, give this to `kalbur sql`: {statement}"
            )
        for table in self.existing:
            for field, before in self._retyped(table):
                if not self._widens(field, before) and not is_empty(self.existing[table], field.name):
                    raise InputError(
                        f"The column '{field.name}' is now {field.dataType.simpleString()}, but {table} holds it as "
                        f"{before}. Cast it back in the source or a view, {start_again}."
                    )

    def _widens(self, field: StructField, before: str) -> bool:
        return before in self.settings.hashed_as.get(field.name.lower(), [])

    def _retyped(self, table: str) -> list[tuple[StructField, str]]:
        """The columns whose type differs from the stored one, each with that one."""
        stored = {field.name.lower(): field.dataType.simpleString() for field in self.existing[table].schema}
        known = [(field, stored[field.name.lower()]) for field in self.schemas[table] if field.name.lower() in stored]
        return [(field, before) for field, before in known if before != field.dataType.simpleString()]

    def finish_interrupted(self) -> None:
        """A run that dies between two commits leaves some ids in both tables. Each stays where it came last."""
        if len(self.existing) < len(self.schemas):
            return
        rejected, published = self.existing[self.quarantine], self.existing[self.classified]
        both = rejected.select("id", "row_key", "quarantined_at").join(published.select("id", "classified_at"), "id")
        rejected_last = F.col("quarantined_at") > F.col("classified_at")
        # A row that had no id came back under one. If it is still in the source as it was, tonight rejects it again.
        came = published.select("row_hash", "first_classified_at")
        found = rejected.where("id is null").join(came, "row_hash").where("first_classified_at > quarantined_at")
        mended = both.where(~rejected_last).select("row_key").union(found.select("row_key")).distinct()
        withdrawn = both.where(rejected_last).select("id").distinct()
        for table, rows in ((self.quarantine, mended), (self.classified, withdrawn)):
            if not rows.isEmpty():
                self._merge(table, rows, rows.columns[0]).whenMatchedDelete().execute()
        self._open()

    def publish(self, staged: Staged, replaces: bool) -> None:
        """Write all changes but the releases. `replaces` says that published rows are touched."""
        if staged.count("reject"):
            rejects = conform(staged.of("reject"), self.schemas[self.quarantine])
            self._merge(self.quarantine, rejects, "row_key").whenNotMatchedInsertAll().execute()
        if staged.count(*PUBLISHED):
            self._publish(staged, replaces)

    def release(self, staged: Staged) -> None:
        """Take mended rows out of quarantine. This comes last, when all of them are published."""
        if staged.count("release"):
            self._merge(
                self.quarantine, staged.of("release").select("row_key"), "row_key"
            ).whenMatchedDelete().execute()

    def prepare(self) -> None:
        """Create the tables, or bring their columns and settings up to tonight's. `finish` must follow."""
        settings = replace(self.settings, masking=UNSETTLED) if self.rewrites else self.settings
        for table, schema in self.schemas.items():
            if table not in self.existing:
                self.warehouse.create(table, schema, settings.properties if table == self.classified else {})
        corrections.create(self.warehouse, self.task, self.schemas[self.classified]["id"].dataType)
        if self.stored.masking is None:
            self._free_new_names()
        if self.settings.updated_at != self.stored.updated_at:
            for table in self.schemas:  # another column's dates cannot be compared with the stored ones
                self.warehouse.delta(table).update("source_updated_at is not null", {"source_updated_at": "null"})
        if settings != self.stored:
            self.warehouse.set_properties(self.classified, settings.properties | {FORMAT_KEY: str(FORMAT)})
        for table in self.existing:
            self._evolve(table)

    def finish(self) -> None:
        """Record that all rows are now masked by tonight's rules."""
        if self.rewrites:
            self.warehouse.set_properties(self.classified, self.settings.properties)

    def _free_new_names(self) -> None:
        """Format 1 let a kept column have a name that is ours now."""
        if taken := {
            name: f"source_{name}" for name in self.existing[self.classified].columns if name.lower() in NEW_IN_FORMAT_2
        }:
            self.warehouse.overwrite(self.classified, self.warehouse.read(self.classified).withColumnsRenamed(taken))

    def _evolve(self, table: str) -> None:
        """Give the table's columns tonight's types, and add the new ones."""
        if retyped := {field.name.lower(): field for field, _ in self._retyped(table)}:
            stored = self.warehouse.read(table)  # as it is now: corrections may have been applied since it was opened
            fields = StructType([retyped.get(field.name.lower(), field) for field in stored.schema])
            self.warehouse.overwrite(table, conform(self._castable(stored, table), fields))
        known = {name.lower() for name in self.existing[table].columns}
        if self.stored.masking is None or any(name.lower() not in known for name in self.schemas[table].names):
            self.warehouse.add_columns(table, self.schemas[table])

    def _publish(self, staged: Staged, replaces: bool) -> None:
        """One commit, so that all of tonight's labels, refreshes and deletions appear at once."""
        merge, change = self._merge(self.classified, staged.of(*PUBLISHED), "id"), F.col("new.change")
        kept = {quoted(name): F.col(f"new.kept.{quoted(name)}") for name in self.kept}
        whole = _from_new([name for name in self.schemas[self.classified].names if name not in self.kept]) | kept
        # While its text is the same, a row is also known by how earlier maskings left it.
        earlier = F.when(F.expr("old.text_hash = new.text_hash"), F.col("old.text_fingerprints"))
        fingerprints = {"text_fingerprints": joined_fingerprints(earlier, F.col("new.text_fingerprints"))}
        if staged.count("delete", "withdraw"):
            merge = merge.whenMatchedDelete(change.isin("delete", "withdraw"))
        if staged.count("refresh"):
            words = F.col("old.top_words")
            words = F.when(F.expr("old.text = new.text"), words).otherwise(still_shown(words, F.col("new.text")))
            merge = merge.whenMatchedUpdate(
                change == "refresh", _from_new(REFRESHED) | kept | fingerprints | {"top_words": words}
            )
        if staged.count("score"):
            if replaces:  # with no matched clause, Delta reads only the ids and rewrites no file
                merge = merge.whenMatchedUpdate(
                    change == "score", whole | fingerprints | {"first_classified_at": "old.first_classified_at"}
                )
            merge = merge.whenNotMatchedInsert(change == "score", whole)
        merge.execute()

    def _merge(self, table: str, rows: DataFrame, on: str) -> DeltaMergeBuilder:
        return self.warehouse.delta(table).alias("old").merge(rows.alias("new"), f"old.{on} = new.{on}")


def _from_new(columns: list[str]) -> dict:
    return {name: F.col(f"new.{name}") for name in columns}
