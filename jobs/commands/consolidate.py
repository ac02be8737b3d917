"""Cluster a task's labels by their texts, and write a mapping file to edit."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from jobs.runner import add_config, open_warehouse, read_config
from kalbur.errors import InputError
from kalbur.terminal import format_table


def add_arguments(parser: ArgumentParser) -> None:
    add_config(parser, task_help="whose labels to cluster; needed if there are several tasks")
    parser.add_argument("--k", type=int, help="how many clusters (default: the number with the best silhouette)")
    parser.add_argument(
        "--min-rows", type=int, default=10, metavar="N", help="rarer labels become 'other' (default: 10)"
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="default: <task>-labels.toml beside the config")


def run(arguments: Namespace) -> int:
    config = read_config(arguments)
    [(name, task)] = config.select_trainable(arguments.task, only_one=True).items()
    out = arguments.out or config.folder / f"{name}-labels.toml"
    if out.exists():
        raise InputError(f"{out} exists and may hold your edits. Delete it, or name another file with --out.")
    from pipelines.consolidate import cluster_labels

    found = cluster_labels(open_warehouse(config), config.folder, name, task, arguments.k, arguments.min_rows)
    found.write(out)
    if found.silhouettes:
        print(format_table(["k", "silhouette"], found.silhouettes.items()), end="\n\n")
    print(format_table(list(found.clusters.columns), found.clusters.astype(object).to_numpy().tolist(), width=80))
    print(f"\n{len(found.labels):,} labels in {found.k} clusters. Edit {out},")
    print(f"then name it as `label_mapping` under [tasks.{name}.training].")
    return 0
