"""The training loop of every torch model: mixed precision, layer-wise rates, early stopping and resuming."""

import logging
import math
from collections import defaultdict

import numpy as np
import torch
from torch import Tensor, nn

from kalbur.errors import InputError
from kalbur.models.neural import team
from kalbur.models.neural.checkpoints import Checkpoints, State, fingerprint
from kalbur.models.neural.device import autocast, training_dtype
from kalbur.models.neural.objective import Objective, Validation
from kalbur.models.neural.schedule import Plan, similar_batches
from kalbur.models.settings.neural import LoopSettings

log = logging.getLogger(__name__)

Levels = list[list[nn.Parameter]]  # the weights that learn, from the head down to the embeddings


class Trainer:
    """Trains a network in place and leaves it with the weights of its best epoch."""

    def __init__(self, network: nn.Module, levels: Levels, objective: Objective, settings: LoopSettings) -> None:
        assert settings.learning_rate, "the model chooses one if the user has not"
        self.network, self.levels, self.objective, self.settings = network, levels, objective, settings
        self.rate = settings.learning_rate
        self.weights = [weight for weight in network.parameters() if weight.requires_grad]
        self.device = self.weights[0].device
        self.plan = Plan(settings, len(objective.rows), len(levels))
        self.optimizer = torch.optim.AdamW(_groups(levels, settings.weight_decay), fused=True)
        self.scaler = torch.amp.GradScaler(self.device.type, enabled=training_dtype(self.device) == torch.float16)
        self.pieces = 1  # how many parts a batch is cut into, so that each fits in memory
        self.epoch, self.waited = 0, 0  # epochs done, and how many of the last brought nothing
        self.best: Validation | None = None
        self.best_weights: list[Tensor] = []

    def run(self, checkpoints: Checkpoints) -> None:
        name = self._fingerprint() if checkpoints.folder else None
        if state := team.from_first(checkpoints.load(name) if name else None):
            self._restore(state)
            log.info("resuming after epoch %d of %d", self.epoch, self.plan.epochs)
        random = np.random.default_rng(self.settings.seed)
        lengths = np.array([len(row) for row in self.objective.rows])
        for epoch in range(self.plan.epochs):
            batches = similar_batches(lengths, self.settings.batch_size, random)  # drawn for skipped epochs too
            if epoch == self.epoch and self.waited < self.settings.patience:
                self._train_epoch(batches)
                if name:
                    checkpoints.save(name, self._state())
        self._keep_best()

    def _train_epoch(self, batches: list[np.ndarray]) -> None:
        first = self.epoch * len(batches)
        self.network.train()
        for step, batch in enumerate(batches, first):
            self._set_rates(step)
            self._step(batch)
        self.epoch += 1
        self.network.eval()
        with torch.no_grad():
            result = team.from_first(self.objective.validate())  # or rounding could stop one process alone
        if result is not None:
            log.info("epoch %d of %d: validation %s", self.epoch, self.plan.epochs, result)
            self._judge(result, all_learned=self.plan.unfrozen(first) == len(self.levels))

    def _judge(self, result: Validation, all_learned: bool) -> None:
        """Keep a better epoch. One in which some level was still frozen does not use up patience."""
        if math.isfinite(result.loss) and (self.best is None or result.beats(self.best)):
            self.best, self.waited = result, 0
            self.best_weights = [weight.detach().to("cpu", copy=True) for weight in self.weights]
        elif self.best is None:
            raise InputError(f"Training diverged at a learning rate of {self.rate:g}. Lower `learning_rate`.")
        elif all_learned:
            self.waited += 1

    def _set_rates(self, step: int) -> None:
        unfrozen = self.plan.unfrozen(step)
        for group in self.optimizer.param_groups:
            group["lr"] = self.rate * self.plan.rate_share(step, group["level"])
            for weight in group["params"]:
                weight.requires_grad = group["level"] < unfrozen

    def _step(self, batch: np.ndarray) -> None:
        while True:
            try:
                self._backward(batch)
                break
            except torch.OutOfMemoryError:
                if self.pieces >= len(batch):
                    raise
                self.pieces *= 2
        team.sum_gradients(self.weights)
        self.scaler.unscale_(self.optimizer)
        nn.utils.clip_grad_norm_(self.weights, 1.0, foreach=True)
        self.scaler.step(self.optimizer)
        self.scaler.update()

    def _backward(self, batch: np.ndarray) -> None:
        self.optimizer.zero_grad()
        own, counted = team.own_part(batch)
        for piece in np.array_split(own, min(self.pieces, len(own))):
            with autocast(self.device):
                loss = self.objective.loss(piece, batch) * counted
            self.scaler.scale(loss).backward()

    def _keep_best(self) -> None:
        self.optimizer.zero_grad()
        self.network.eval()
        for number, weight in enumerate(self.weights):
            weight.requires_grad = True
            if self.best_weights:
                weight.data.copy_(self.best_weights[number])

    def _fingerprint(self) -> str:
        settings = self.settings.model_dump(mode="json", exclude={"checkpoints"})
        kind = [self.device.type, str(training_dtype(self.device))]
        return fingerprint([settings, kind, self.objective.data()], self.network.parameters())

    def _state(self) -> State:
        tensors = {"random.cpu": torch.get_rng_state()}
        if self.device.type == "cuda":
            tensors["random.cuda"] = torch.cuda.get_rng_state(self.device)
        tensors |= {f"weight.{number}": weight for number, weight in enumerate(self.weights)}
        tensors |= {f"best.{number}": weight for number, weight in enumerate(self.best_weights)}
        for number, moments in self.optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer.{number}.{name}": moment for name, moment in moments.items()}
        figures = {"epoch": self.epoch, "waited": self.waited, "pieces": self.pieces, "best": self.best}
        return State(tensors, figures | {"scaler": self.scaler.state_dict()})

    def _restore(self, state: State) -> None:
        tensors, figures = state
        self.epoch, self.waited, self.pieces = figures["epoch"], figures["waited"], figures["pieces"]
        if figures["best"]:
            self.best = Validation(*figures["best"])
            self.best_weights = [tensors[f"best.{number}"] for number in range(len(self.weights))]
        for number, weight in enumerate(self.weights):
            weight.data.copy_(tensors[f"weight.{number}"])
        moments: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for name in [name for name in tensors if name.startswith("optimizer.")]:
            _, index, moment = name.split(".")
            moments[int(index)][moment] = tensors[name]
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
        self.scaler.load_state_dict(figures["scaler"])
        torch.set_rng_state(tensors["random.cpu"])
        if self.device.type == "cuda":
            torch.cuda.set_rng_state(tensors["random.cuda"], self.device)


def _groups(levels: Levels, weight_decay: float) -> list[dict[str, object]]:
    """The optimizer's groups. Biases and norms do not decay."""
    return [
        {"params": chosen, "level": level, "weight_decay": weight_decay * is_matrix}
        for level, weights in enumerate(levels)
        for is_matrix in (True, False)
        if (chosen := [weight for weight in weights if (weight.dim() > 1) == is_matrix])
    ]
