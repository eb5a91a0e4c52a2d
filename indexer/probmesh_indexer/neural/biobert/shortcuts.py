"""Layers that give nearly what an encoder's own would, for far less work."""

import warnings
from typing import Any

import torch
from torch.nn import functional

# These classifiers read only the first token of the last layer, and lay that layer out alike.
_FIRST_TOKEN_MODELS = ("bert", "roberta", "xlm-roberta", "electra")


def shorten(network: Any, *, in_integers: bool) -> None:
    if network.config.model_type not in _FIRST_TOKEN_MODELS or network.config.is_decoder:
        return
    *earlier, last = network.base_model.encoder.layer
    last.attention.self = _FirstTokenAttention(last.attention.self)
    last.attention.output.register_forward_pre_hook(lambda _, inputs: tuple(own[:, :1] for own in inputs))
    for layer in earlier if in_integers else ():
        for name, module in list(layer.named_modules()):
            if isinstance(module, torch.nn.Linear):
                layer.set_submodule(name, _IntegerLinear(module))


class _FirstTokenAttention(torch.nn.Module):
    """With one query, the key and value weights can be applied to that, and not to every token."""

    def __init__(self, whole: Any) -> None:
        super().__init__()
        self.whole = whole

    def forward(
        self, states: torch.Tensor, attention_mask: torch.Tensor | None = None, **_: object
    ) -> tuple[torch.Tensor, None]:
        shape = self.whole.num_attention_heads, self.whole.attention_head_size
        keys, values = (layer.weight.unflatten(0, shape) for layer in (self.whole.key, self.whole.value))
        queries = torch.einsum("bhd,hdw->bhw", self.whole.query(states[:, 0]).unflatten(1, shape), keys)
        mask = None if attention_mask is None else attention_mask[:, :, :1]
        mixed = functional.scaled_dot_product_attention(
            queries[:, None], states[:, None], states[:, None], mask, scale=shape[1] ** -0.5
        )
        return (torch.einsum("bhw,hdw->bhd", mixed[:, 0], values).flatten(1) + self.whole.value.bias)[
            :, None
        ], None


class _IntegerLinear(torch.nn.Module):
    """In 8 bits. Each token has a scale of its own, since a few have values far beyond the others'."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        weight, self.bias = layer.weight.detach(), layer.bias
        steps = weight.abs().amax(dim=1).clamp(min=1e-8) / 127
        # PyTorch has deprecated these tensors, and has no other integer kernel that is fast with AVX2.
        with warnings.catch_warnings(action="ignore"):
            integers = torch.quantize_per_channel(
                weight, steps, torch.zeros(len(steps)).long(), 0, torch.qint8
            )
            self._packed = torch.ops.quantized.linear_prepack(integers)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        scales = torch.maximum(inputs.amax(-1, keepdim=True), -inputs.amin(-1, keepdim=True)).clamp(min=1e-8)
        # Without VNNI, sums of products of 8 bits could overflow, so the inputs keep to 7.
        sums = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32(
            inputs / scales, 1 / 63, 64, self._packed
        )
        return torch.addcmul(self.bias, sums, scales, out=sums)
