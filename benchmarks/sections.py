"""The command line of a benchmark with several sections."""

import argparse
from collections.abc import Callable
from pathlib import Path


class Sections(argparse.ArgumentParser):
    """It takes the data folder and the names of the sections to run. Each section is given the parsed options."""

    def __init__(self, description: str, *sections: Callable[[argparse.Namespace], None]) -> None:
        super().__init__(description=description)
        self.sections = {section.__name__: section for section in sections}
        self.add_argument("data", type=Path)
        self.add_argument("sections", nargs="*", help=f"any of {', '.join(self.sections)}; all by default")

    def run(self) -> None:
        options = self.parse_args()
        if unknown := set(options.sections) - set(self.sections):
            self.error(f"no such section: {', '.join(sorted(unknown))}")
        for name in options.sections or self.sections:
            print(f"\n## {name}\n{self.sections[name].__doc__ or ''}".rstrip(), flush=True)
            self.sections[name](options)
