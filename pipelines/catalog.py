"""Makes the warehouse's tables known by name, if the config has a `schema`."""

import logging

from delta import DeltaTable
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException

from kalbur.errors import InputError
from pipelines.schemas import SHARED
from pipelines.sources.failures import first_line
from pipelines.warehouse import Warehouse

log = logging.getLogger(__name__)


def create_schema(warehouse: Warehouse) -> None:
    """Called before any work, so that a catalog which is not there costs none."""
    spark, schema = warehouse.spark, warehouse.catalog_schema
    if not schema:
        return
    settings = [spark.conf.get(f"spark.sql.{key}") for key in ("catalogImplementation", "defaultCatalog")]
    if "." not in schema and settings == ["in-memory", "spark_catalog"]:
        log.warning("`schema` has no lasting effect, since this Spark has no metastore. See docs/cluster.md.")
    try:
        spark.sql(f"CREATE SCHEMA IF NOT EXISTS {schema}")
    except (PySparkException, Py4JJavaError) as error:
        raise InputError(
            f"Cannot use the schema {schema}: {first_line(error)}. "
            "Check `schema`; a name with a dot needs that catalog in Spark's settings."
        ) from None
    if spark.catalog.tableExists(runs := f"{schema}.runs"):
        there = DeltaTable.forName(spark, runs).detail().collect()[0].location
        if not warehouse.has("runs") or there != warehouse.delta("runs").detail().collect()[0].location:
            raise InputError(f"{runs} is another warehouse's table. Drop that schema's tables, or change `schema`.")


def register(warehouse: Warehouse) -> None:
    catalog, schema = warehouse.spark.catalog, warehouse.catalog_schema
    if not schema:
        return
    with warehouse.lock("runs"):
        if not warehouse.has("runs"):  # its first row comes only after this
            warehouse.create("runs", SHARED["runs"], {})
        for name in warehouse.tables():
            if not catalog.tableExists(f"{schema}.{name}"):
                catalog.createTable(f"{schema}.{name}", (warehouse.root / name).uri, "delta")
