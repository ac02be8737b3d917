"""Show which words of a text led to its label, without Spark."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from jobs.asking import add_texts, batches, open_model, print_json
from kalbur.terminal import format_table

if TYPE_CHECKING:
    from kalbur.explain import Explanation

WORDS_SHOWN = 40
BAR = 20
VERDICT = ["label", "confidence", "needs_review", "review_reason", "method"]


def add_arguments(parser: ArgumentParser) -> None:
    add_texts(parser)
    parser.add_argument("--method", help="exact, shap, attention or occlusion; default: the best for the model")


def run(arguments: Namespace) -> int:
    model = open_model(arguments)
    for texts in batches(arguments):
        explanations = model.explain(texts, arguments.method)
        if arguments.json:
            print_json(vars(each) | {"words": [word._asdict() for word in each.words]} for each in explanations)
        else:
            print("\n\n".join(map(_shown, explanations)), flush=True)
    return 0


def _shown(explanation: "Explanation") -> str:
    """The verdict, then the words in their order. Of a long text, the strongest."""
    words = explanation.words
    strongest = sorted(range(len(words)), key=lambda place: -abs(words[place].weight))[:WORDS_SHOWN]
    unit = max((abs(word.weight) for word in words), default=0) / BAR or 1
    shown = (words[place] for place in sorted(strongest))
    rows = [(text, f"{weight:+.3f}", "+-"[weight < 0] * round(abs(weight) / unit)) for text, weight in shown]
    parts = [format_table(VERDICT, [[getattr(explanation, name) for name in VERDICT]])]
    parts += [format_table(["word", "weight", ""], rows, width=40)] if rows else []
    if len(words) > WORDS_SHOWN:
        parts.append(f"These are the strongest {WORDS_SHOWN} of {len(words):,} words; --json prints all.")
    return "\n\n".join(parts)
