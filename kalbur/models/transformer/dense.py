"""Matrix products, with what follows them done in the same pass."""

from collections.abc import Callable
from typing import Protocol

import torch
from torch import Tensor


class Product(Protocol):
    def __call__(self, inputs: Tensor) -> Tensor: ...

    def activated(self, inputs: Tensor) -> Tensor:
        """GELU of the result."""

    def onto(self, residual: Tensor, inputs: Tensor) -> Tensor:
        """Add the result, without its bias, to `residual` in place."""


MakeProduct = Callable[[str, Tensor, Tensor], Product]  # from a name, a weight and a bias


class Dense:
    """In floating point."""

    def __init__(self, weight: Tensor, bias: Tensor, device: torch.device, dtype: torch.dtype) -> None:
        self.weight, self.bias = weight.to(device, dtype).T, bias.to(device, dtype)

    def __call__(self, inputs: Tensor) -> Tensor:
        return torch.addmm(self.bias, inputs, self.weight)

    def activated(self, inputs: Tensor) -> Tensor:
        if inputs.dtype == torch.float32:  # a GPU's fused GELU is the tanh approximation
            activated: Tensor = torch.ops.aten.gelu_(torch.addmm(self.bias, inputs, self.weight))
            return activated
        return torch._addmm_activation(self.bias, inputs, self.weight, use_gelu=True)

    def onto(self, residual: Tensor, inputs: Tensor) -> Tensor:
        return residual.addmm_(inputs, self.weight)
