"""The cascade beside its own transformer, on the movies test rows, through the UDF's iterator function."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.contestants import WARM_UP, Result, scored, show
from benchmarks.data import SETS
from benchmarks.measure import timed
from kalbur.models.candidate import Candidate
from kalbur.models.classifier import Classifier
from kalbur.models.combine import combine
from kalbur.models.training import Trained, train_model


def compare(data: Path, model: Path) -> pd.DataFrame:
    """`model` is a transformer that was trained on movies. The linear member and the threshold are fitted here."""
    rows = SETS["movies"].rows(data)
    seen, test = rows[rows.split != "test"], rows[rows.split == "test"]
    transformer = Classifier.load(model)
    validation = transformer.scores(seen.text[seen.split == "validation"].tolist())
    linear = train_model(Candidate.of("linear"), seen)
    members = [linear, Trained(Candidate.of("transformer"), transformer, validation, {}, 0)]
    cascade, results = combine(Candidate.of("cascade"), members, seen).classifier, []
    with TemporaryDirectory() as scratch:
        cascade.save(Path(scratch))
        for name, folder in (("kalbur", Path(scratch)), ("kalbur transformer", model)):
            scored(folder, WARM_UP)
            predictions, seconds = timed(scored, folder, test.text.tolist())
            right = predictions.label == test.label.to_numpy()
            note = f"accuracy {right.mean():.2%}, mean confidence {predictions.confidence.mean():.2%}"
            results.append(Result("cascade", "movies test", name, len(test), seconds, note))
    read = cascade.estimator.unsure(linear.classifier.scores(test.text.tolist())).mean()
    results[0] = results[0]._replace(note=f"{results[0].note}; {read:.1%} of rows reach the transformer")
    return pd.DataFrame(results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("model", type=Path, help="the folder of a transformer that was trained on movies")
    show(compare(**vars(parser.parse_args())))


if __name__ == "__main__":
    main()
