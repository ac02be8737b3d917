"""Stand-ins for a GPU. Run as a module, it is the scoring server with every GPU played by the CPU."""

import os


class Counter:
    """A model for the server that needs no torch: a row's logits are its length and its sum."""

    loads = 0

    def __init__(self, settings, labels):
        self.settings = settings

    def load(self, folder, gpu):
        if self.settings == "broken":
            raise RuntimeError("CUDA error: out of memory")
        Counter.loads += 1
        self.device = f"cuda:{gpu} process {os.getpid()} load {Counter.loads}"
        return self

    def scorer(self, rows):
        return [[len(row), sum(row)] for row in rows]

    def fp32_scorer(self, rows):
        return [[len(row), sum(row) + 0.5] for row in rows]


def main():
    from kalbur.models.neural import server
    from kalbur.models.recurrent.lstm import Lstm
    from kalbur.models.transformer.estimator import Transformer

    for kind in (Lstm, Transformer):

        def place(model, gpu, on_cpu=kind._place):
            on_cpu(model, None).device = f"cuda:{gpu} process {os.getpid()}"
            return model

        kind._place = place
    server.main()


if __name__ == "__main__":
    main()
