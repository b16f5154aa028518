"""The training loop that every network shares: seeded, resumable, on a GPU when there is one."""

import math
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from veingate.arrays import Floats, Rng
from veingate.errors import VeingateError

Batches = Callable[[Rng], Sequence[Floats]]
Loss = Callable[..., Tensor]  # Takes the network's output, then the rest of the batch.

_CHECKPOINT_STEPS, _CHECKPOINT_S = 250, 15  # Whichever comes first.


@contextmanager
def _without_denormals() -> Iterator[None]:
    """A confident softmax is full of them, and they are slow."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@_without_denormals()
def train(
    network: nn.Module,
    batches: Batches,
    loss_of: Loss,
    *,
    steps: int,
    rate: float,
    seed: int,
    checkpoint: Path,
    warm_up: int = 100,
) -> None:
    """Each step has its own seed, so a resumed run sees the batches that a whole one would."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimiser = torch.optim.AdamW(network.parameters(), rate, (0.9, 0.98), 1e-8, 0.03, fused=True)
    done = _resume(checkpoint, network, optimiser) if checkpoint.exists() else 0
    title = checkpoint.stem + (f", resumed at step {done}" if done else "")
    progress = tqdm(range(done, steps), title, steps, initial=done, mininterval=5)
    losses, saved_at = [], time.monotonic()
    for step in progress:
        torch.manual_seed(seed * steps + step)  # For dropout.
        fall = math.sqrt(max(0.0, 1 - step / steps)) * (1 + math.cos(math.pi * step / steps)) / 2
        optimiser.param_groups[0]["lr"] = rate * min((step + 1) / warm_up, math.sqrt(fall))
        batch = batches(np.random.default_rng([seed, step]))
        pictures, *labels = (torch.from_numpy(part).to(device) for part in batch)
        with torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device)):
            output = network(pictures.contiguous(memory_format=torch.channels_last))
            loss = loss_of(output.float(), *labels)
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(network.parameters(), 5.0, foreach=True)
        optimiser.step()
        losses.append(loss.item())
        progress.set_postfix(loss=f"{np.mean(losses[-100:]):.4f}", refresh=False)
        overdue = time.monotonic() > saved_at + _CHECKPOINT_S
        if overdue or (step + 1) % _CHECKPOINT_STEPS == 0 or step + 1 == steps:
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
            torch.save({**state, "step": step + 1}, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            saved_at = time.monotonic()
    network.cpu().eval()


def _resume(checkpoint: Path, network: nn.Module, optimiser: torch.optim.Optimizer) -> int:
    try:
        saved = torch.load(checkpoint, map_location="cpu")
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        return int(saved["step"])
    except (RuntimeError, OSError, EOFError, LookupError, ValueError, pickle.UnpicklingError):
        raise VeingateError(f"{checkpoint} is damaged. Delete it to start afresh.") from None


def _has_bfloat16(device: torch.device) -> bool:
    """Emulated, it is many times slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported())
    return bool(torch.cpu._is_avx512_bf16_supported())
