"""Training's hardware on Spark: the driver's GPUs, and one fit on several processes."""

from collections.abc import Callable

from pyspark import SparkContext
from pyspark.sql import SparkSession

from kalbur.models.neural import assigned
from pipelines.session import is_local


def use_driver_gpus(context: SparkContext) -> None:
    """Keep this process to the GPUs that Spark assigned to the driver, if it assigned any."""
    gpus = context.resources.get("gpu")
    assigned.GPUS = [int(address) for address in gpus.addresses] if gpus else []


def on_processes(processes: int, work: Callable[[], object]) -> object:
    """Call `work` in each of the processes, and return what it gave in the first.

    In local mode they run beside the driver, and share out its cores or GPUs. On a cluster each is a Spark task.
    """
    spark = SparkSession.active()
    if is_local(str(spark.sparkContext.master)):
        from kalbur.models.neural.local_team import on_this_machine

        return on_this_machine(processes, max(1, spark.sparkContext.defaultParallelism // processes), work)
    from pipelines.cluster_team import on_the_cluster  # pyspark.ml is slow to import

    return on_the_cluster(spark, processes, work)
