"""Where a network runs, and in what precision."""

import torch


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fastest_float(device: torch.device) -> torch.dtype:
    """Half precision is several times faster where the hardware has it, and far slower where it has not."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    abilities = torch.cpu.get_capabilities()
    return torch.bfloat16 if abilities.get("avx512_bf16") or abilities.get("amx_bf16") else torch.float32


def is_fastest_in_integers(device: torch.device) -> bool:
    """For inference, on an x86 processor that has no half precision."""
    return fastest_float(device) == torch.float32 and "fbgemm" in torch.backends.quantized.supported_engines
