"""What all commands share: the config before Spark, one task after another, and errors as messages and exit codes."""

import logging
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from kalbur.errors import KalburError, describe, redact_with

if TYPE_CHECKING:
    from kalbur.config import Config, Task
    from pipelines.warehouse import Warehouse


def add_config(parser: ArgumentParser, task_help: str | None = "run only this task (default: every task)") -> None:
    parser.add_argument("--config", type=Path, default=Path("kalbur.toml"), metavar="FILE", help="default: kalbur.toml")
    if task_help:
        parser.add_argument("--task", metavar="NAME", help=task_help)


def read_config(arguments: Namespace) -> "Config":
    from kalbur.config_file import load_config

    config = load_config(arguments.config)
    redact_with(task.masking.rules for task in config.tasks.values())
    return config


def open_warehouse(config: "Config") -> "Warehouse":
    from pipelines.session import start_spark
    from pipelines.warehouse import Warehouse

    return Warehouse(start_spark(), config.warehouse, config.catalog_schema)


def for_each(tasks: Mapping[str, "Task"], work: Callable[[str, "Task"], str]) -> int:
    """Run every task, even after one fails, and print their summaries. The first failure sets the exit code."""
    summaries, failures = [], []
    for name, task in tasks.items():
        try:
            summaries.append(work(name, task))
        except Exception as error:
            failures.append((name, error))
    for summary in summaries:
        print(summary, flush=True)
    codes = [_report(error, f"{name}: ") for name, error in failures]
    return next(iter(codes), 0)


def execute(command: Callable[[Namespace], int], arguments: Namespace) -> int:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))
    for package in ("kalbur", "pipelines"):
        logger = logging.getLogger(package)
        logger.handlers, logger.propagate = [handler], False
        logger.setLevel(logging.INFO)
    try:
        return command(arguments)
    except Exception as error:
        return _report(error)
    finally:
        redact_with(())


def exit_code(error: Exception) -> int:
    return error.exit_code if isinstance(error, KalburError) else 1


def _report(error: Exception, prefix: str = "") -> int:
    print(f"error: {prefix}{describe(error)}", file=sys.stderr)
    return exit_code(error)
