"""Eight-bit linear layers for lexaudit's own helper models. The audited model never gets them.

oneDNN's operators are private, but float32 and torchao run slower, and ONNX Runtime takes longer to
start and, in its own quantisation, scales a whole batch as one.
"""

import platform
from typing import Any

import torch

# Without VNNI, x86 sums pairs of products in 16 bits, which 7-bit inputs cannot overflow.
_INPUT_RANGE = 63
_INPUT_ZERO = 64
# oneDNN keeps a kernel for each shape that it meets, so few shapes keep memory flat.
_ROW_MULTIPLE = 16


class Int8Linear(torch.nn.Module):
    """An eight-bit linear layer that scales each token alone, so that batches change nothing."""

    def __init__(self, linear: Any) -> None:
        super().__init__()
        weight = linear.weight.detach().float()
        self._scales = weight.abs().amax(dim=1).clamp_min(1e-12) / 127
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        rounded = (weight / self._scales[:, None]).round().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(rounded, [256, weight.shape[1]])
        self._bias = linear.bias.detach().float().clone()

    def forward(self, inputs: Any) -> Any:
        rows = inputs.reshape(-1, inputs.shape[-1])
        step = rows.abs().amax(dim=1, keepdim=True).clamp_min_(1e-12) / _INPUT_RANGE
        rounded = (rows / step).add_(_INPUT_ZERO + 0.5).to(torch.uint8)
        rounded = torch.nn.functional.pad(rounded, (0, 0, 0, -len(rows) % _ROW_MULTIPLE))
        products = torch.ops.onednn.qlinear_pointwise(
            *(rounded, 1.0, _INPUT_ZERO),
            *(self._packed, self._scales, self._zeros, None),
            *(1.0, 0, torch.float32, "none", [], ""),
        )
        return torch.addcmul(self._bias, products[: len(rows)], step).view(*inputs.shape[:-1], -1)


def speed_up(model: Any) -> None:
    """Quantise the encoder's linear layers on an x86 CPU, where that measures faster."""
    if model.device.type != "cpu" or platform.machine().lower() not in ("x86_64", "amd64"):
        return
    for module in list(model.base_model.modules()):
        for name, child in module.named_children():
            if type(child) is torch.nn.Linear and child.bias is not None:
                setattr(module, name, Int8Linear(child))
    # While any tensor points into the mapped weights file, all of it stays resident.
    for tensor in (*model.parameters(), *model.buffers()):
        tensor.data = tensor.data.clone()


def finish_first_token_only(model: Any) -> None:
    """Skip the last layer's work at every position but the one that a RoBERTa classifier reads."""

    def first_token(_module: Any, _inputs: Any, output: tuple[Any, ...]) -> tuple[Any, ...]:
        return (output[0][:, :1], *output[1:])

    model.base_model.encoder.layer[-1].attention.register_forward_hook(first_token)
