"""A folder of Delta tables, with its locks."""

import re
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

import pandas as pd
from delta import DeltaTable
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from kalbur.errors import InputError
from pipelines import locks
from pipelines.names import named, quoted
from pipelines.schemas import SHARED
from pipelines.session import setting
from pipelines.sources.failures import first_line
from pipelines.storage import Location

FORMAT = 2
FORMAT_KEY = "kalbur.format"
RETENTION_CHECK = "spark.databricks.delta.retentionDurationCheck.enabled"
COMMIT = re.compile(r"/_delta_log/(\d{20})\.json[,}]")
# Delta copies each file's least and greatest values into its log, where `forget` cannot reach. So only of these.
INDEXED = ("run_id", "task", "classified_at", "day")


def conform(frame: DataFrame, schema: StructType) -> DataFrame:
    """Exactly the schema's columns, with its types and comments. What the frame lacks is null."""
    present = {name.lower() for name in frame.columns}
    values = [named(name) if name.lower() in present else F.lit(None) for name in schema.names]
    pairs = zip(values, schema.fields, strict=True)
    return frame.select(
        *(value.cast(field.dataType).alias(field.name, metadata=field.metadata) for value, field in pairs)
    )


def _table_properties(schema: StructType) -> dict[str, str]:
    indexed = ",".join(name for name in schema.names if name in INDEXED)
    statistics = {"delta.dataSkippingStatsColumns": indexed} if indexed else {"delta.dataSkippingNumIndexedCols": "0"}
    # Some platforms turn deletion vectors on by default. They shut out older readers, and leave deleted rows in files.
    return {FORMAT_KEY: str(FORMAT), "delta.enableDeletionVectors": "false"} | statistics


class Warehouse:
    def __init__(self, spark: SparkSession, uri: str, catalog_schema: str | None = None) -> None:
        self.spark = spark
        try:
            self.root = Location(spark, uri)
        except (PySparkException, Py4JJavaError) as error:
            raise InputError(f"Cannot open the warehouse {uri}: {first_line(error)}. Check `warehouse`.") from None
        self.catalog_schema = catalog_schema
        self.finished: list[dict[str, Any]] = []  # this job's rows of `runs`
        self._checked: set[str] = set()

    def version(self, name: str) -> int | None:
        """The table's last commit. A killed run can leave its folder without one."""
        commits = self.root / name / "_delta_log"
        if not commits.exists():
            return None
        apache: Any = self.spark._jvm.org.apache  # type: ignore[union-attr]
        only_json = apache.hadoop.fs.GlobFilter("*.json")  # also, py4j cannot pass on S3's unfiltered list
        paths = apache.hadoop.fs.FileUtil.stat2Paths(commits.fs.listStatus(commits.path, only_json))
        listed = apache.commons.lang3.ArrayUtils.toString(paths)  # one call into the JVM, not three for each file
        return max(map(int, COMMIT.findall(listed)), default=None)

    def has(self, name: str) -> bool:
        return self.version(name) is not None

    def tables(self) -> list[str]:
        return [name for name in self.root.children() if name[0] not in "._" and self.has(name)]

    def read(self, name: str, version: int | None = None) -> DataFrame:
        self._check_format(name)
        pinned = {} if version is None else {"versionAsOf": version}
        return self.spark.read.format("delta").options(**pinned).load((self.root / name).uri)

    def properties(self, name: str) -> dict[str, str]:
        return dict(self.spark.sql(f"SHOW TBLPROPERTIES {self.sql_name(name)}").collect())

    def _check_format(self, name: str) -> None:
        if name not in self._checked and int(self.properties(name).get(FORMAT_KEY, FORMAT)) > FORMAT:
            raise InputError(f"The table {name} was written by a newer Kalbur. Upgrade this one.")
        self._checked.add(name)

    def delta(self, name: str) -> DeltaTable:
        self._check_format(name)
        return DeltaTable.forPath(self.spark, (self.root / name).uri)

    def sql_name(self, name: str) -> str:
        return f"delta.{quoted((self.root / name).uri)}"

    def create(self, name: str, schema: StructType, properties: Mapping[str, str]) -> None:
        builder = DeltaTable.createIfNotExists(self.spark).location((self.root / name).uri).addColumns(schema)
        for key, value in (_table_properties(schema) | dict(properties)).items():
            builder = builder.property(key, value)
        builder.execute()
        self._checked.add(name)

    def set_properties(self, name: str, properties: Mapping[str, str]) -> None:
        self.spark.sql(self.properties_statement(name, properties))

    def properties_statement(self, name: str, properties: Mapping[str, str]) -> str:
        """Write the SQL that stores these properties. No value may hold a quote."""
        pairs = ", ".join(f"'{key}' = '{value}'" for key, value in properties.items())
        return f"ALTER TABLE {self.sql_name(name)} SET TBLPROPERTIES ({pairs})"

    def add_columns(self, name: str, schema: StructType) -> None:
        """Give a table those of the schema's columns that it lacks."""
        stored = self.read(name)
        present = {column.lower() for column in stored.columns}
        if missing := [field for field in schema if field.name.lower() not in present]:
            empty = conform(stored.limit(0), StructType([*stored.schema, *missing]))
            empty.write.format("delta").mode("append").option("mergeSchema", "true").save((self.root / name).uri)

    def overwrite(self, name: str, rows: DataFrame) -> None:
        """Replace a table's rows and its columns, in one commit. Its properties stay."""
        rows.write.format("delta").mode("overwrite").option("overwriteSchema", "true").save((self.root / name).uri)

    def purge_history(self, name: str) -> None:
        """Leave no value in the table's files that its present version lacks. Hold its lock."""
        if "delta.feature.deletionVectors" in self.properties(name):  # they only mark a row as deleted
            self.spark.sql(f"REORG TABLE {self.sql_name(name)} APPLY (PURGE)")
        with setting(self.spark, RETENTION_CHECK, "false"):
            self.delta(name).vacuum(0.0)

    def frame(self, name: str, rows: pd.DataFrame) -> DataFrame:
        """Rows from the driver, in the shape of a shared table."""
        schema = SHARED[name]
        values = rows.reindex(columns=schema.names).astype(object)
        return self.spark.createDataFrame(values.where(values.notna(), None), schema)

    def append(self, name: str, rows: DataFrame) -> None:
        """Add rows to a shared table in one commit. A table from an earlier release gains the newer columns."""
        with self.lock(name):
            self.write(name, conform(rows, SHARED[name]), "append")

    def write(self, name: str, rows: DataFrame, mode: str) -> None:
        """A few rows, as one file in one commit. The table is created if there is none. Hold its lock."""
        if not self.has(name):
            self.create(name, rows.schema, {})
        self._check_format(name)
        rows.coalesce(1).write.format("delta").mode(mode).option("mergeSchema", "true").save((self.root / name).uri)

    def lock(self, name: str) -> AbstractContextManager[None]:
        return locks.lock(self.root, name)

    @contextmanager
    def writing(self, *tables: str) -> Iterator[None]:
        """For any writer but a night: every lock that guards these tables, in the order in which the jobs take them."""
        nights = {name.rpartition("_")[0] for name in tables if name.endswith(("_classified", "_quarantine"))}
        with ExitStack() as held:
            for name in [*(f"{task}.classify" for task in sorted(nights)), *sorted(tables)]:
                held.enter_context(self.lock(name))
            yield
