"""A user's folder, driven through the `kalbur` command inside the tests' own Spark."""

import pandas as pd
from deltalake import DeltaTable

from jobs.cli import main

COUNTS = ["rows_classified", "rows_unchanged", "rows_duplicate", "rows_quarantined"]


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.warehouse = folder / "warehouse"

    def configure(self, task='id = "id"', training="", rest="", source="source.parquet", terms_rows=0):
        text = "" if "text =" in task else 'text = "text"'
        (self.folder / "kalbur.toml").write_text(
            f"""
            warehouse = "warehouse"
            [tasks.reviews]
            source = "{source}"
            terms_rows = {terms_rows}
            {text}
            {task}
            [tasks.reviews.training]
            source = "labelled.parquet"
            label = "label"
            {training}
            {rest}
            """,
            encoding="utf-8",
        )

    def write(self, rows, columns=("id", "text"), name="source"):
        frame = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(rows, columns=list(columns))
        frame.to_parquet(self.folder / f"{name}.parquet", index=False, coerce_timestamps="us")

    def kalbur(self, *arguments):
        return main([*arguments, "--config", str(self.folder / "kalbur.toml")])

    def night(self, *arguments):
        """Classify, and return the first task's counts: classified, unchanged, duplicate and quarantined."""
        assert self.kalbur("classify", *arguments) == 0
        run = self.last_run()
        assert run.rows_read == sum(run[COUNTS])
        return tuple(run[COUNTS])

    def last_run(self):
        return self.table("runs").query("task == 'reviews'").sort_values("started_at").iloc[-1]

    def table(self, name):
        """Read by delta-rs, which so reads every table that a test looks at."""
        return DeltaTable(self.warehouse / name).to_pandas()

    def labels(self, task="reviews"):
        table = self.table(f"{task}_classified")
        assert table.id.is_unique
        return dict(zip(table.id, table.label, strict=True))

    def rejects(self):
        table = self.table("reviews_quarantine")
        assert not set(table.id) & set(self.labels())
        ids = table.id.astype(object).where(table.id.notna(), None)
        return sorted(zip(ids, table.reason.str.partition(":")[0] if len(table) else [], strict=True), key=str)

    def tables(self):
        return {path.parent.name for path in self.warehouse.glob("*/_delta_log")}

    def every_stored_value(self):
        """Also from the files that no table version uses any more, and from the logs."""
        files = [file for file in self.warehouse.rglob("*") if file.is_file()]
        return "".join(
            pd.read_parquet(file).to_json(force_ascii=False, default_handler=str)
            if file.suffix == ".parquet"
            else file.read_text(errors="ignore")
            for file in files
        )
