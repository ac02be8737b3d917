"""Runs one training on several of a cluster's tasks, through Spark's TorchDistributor."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

from pyspark.ml.torch.distributor import TorchDistributor
from pyspark.sql import SparkSession

from kalbur.errors import InputError, KalburError, describe

TASK_GPUS = "spark.task.resource.gpu.amount"


def on_the_cluster(spark: SparkSession, processes: int, work: Callable[[], object]) -> object:
    """Call `work` in so many tasks at once, and return what it gave in the first."""
    gpus = spark.conf.get(TASK_GPUS, None)
    if gpus not in (None, "1"):
        raise InputError(f"With `processes`, each task needs one whole GPU. Set {TASK_GPUS} to 1, not {gpus}.")
    distributor = _Distributor(processes, local_mode=False, use_gpu=bool(gpus))
    distributor.logger.setLevel(logging.WARNING)
    result = distributor.run(_take_part, work, int(spark.conf.get("spark.task.cpus", "1") or 1))
    if isinstance(result, KalburError):
        raise result
    return result


class _Distributor(TorchDistributor):
    """Spark's own leaves CUDA_VISIBLE_DEVICES set in a reused worker, whose next task would take the wrong GPU."""

    def _get_spark_task_function(self, *arguments: Any, **options: Any) -> Callable:
        task = super()._get_spark_task_function(*arguments, **options)

        def restoring(batches: Iterator[object]) -> Iterator[object]:
            before = dict(os.environ)
            try:
                yield from task(batches)
            finally:
                os.environ.clear()
                os.environ.update(before)

        return restoring


def _take_part(work: Callable[[], object], threads: int) -> object:
    import torch

    from kalbur.models.neural.team import run_in_team

    torch.set_num_threads(threads)
    try:
        result = run_in_team(work)
    except Exception as error:  # a traceback would be printed as it is, and may quote a row
        result = error if isinstance(error, KalburError) else KalburError(describe(error))
        if torch.cuda.is_initialized() and torch.distributed.is_initialized():
            print(result, file=sys.stderr, flush=True)
            os._exit(1)  # NCCL's other ranks would wait for this one, unless torchrun stops them
        if os.environ["RANK"] != "0" and not isinstance(error, InputError):
            print(result, file=sys.stderr)
    if os.environ["LOCAL_RANK"] != "0":
        sys.exit()  # all the processes of a machine would write their results into one file
    return result if os.environ["RANK"] == "0" else None
