"""The training loop that every network shares: seeded, resumable, on a GPU when there is one."""

import math
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from veingate.arrays import Floats, Rng
from veingate.errors import VeingateError

Batches = Callable[[Rng], Sequence[Floats]]
Loss = Callable[..., Tensor]  # Takes the network's output, then the rest of the batch.

_CHECKPOINT_STEPS, _CHECKPOINT_S = 250, 15  # Whichever comes first.


class Learner:
    """A network in training, with its optimiser."""

    def __init__(self, network: nn.Module) -> None:
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.network = network.train()
        self.optimiser = torch.optim.AdamW(
            network.parameters(), betas=(0.9, 0.98), weight_decay=0.03, fused=True
        )

    def step(self, batch: Sequence[Floats], loss_of: Loss, rate: float) -> float:
        self.optimiser.param_groups[0]["lr"] = rate
        pictures, *labels = (torch.from_numpy(part).to(self.device) for part in batch)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=_has_bfloat16(self.device)):
            output = self.network(pictures.contiguous(memory_format=torch.channels_last))
            loss = loss_of(output.float(), *labels)
        self.optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(self.network.parameters(), 5.0, foreach=True)
        self.optimiser.step()
        return loss.item()


@contextmanager
def without_denormals() -> Iterator[None]:
    """A confident softmax is full of them, and they are slow."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@without_denormals()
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
    learner = Learner(network)
    done = (resume(checkpoint, [learner]) or {"step": 0})["step"]
    title = checkpoint.stem + (f", resumed at step {done}" if done else "")
    progress = tqdm(range(done, steps), title, steps, initial=done, mininterval=5)
    losses, due = [], time.monotonic() + _CHECKPOINT_S
    for step in progress:
        torch.manual_seed(seed * steps + step)  # For dropout.
        fall = math.sqrt(max(0.0, 1 - step / steps)) * (1 + math.cos(math.pi * step / steps)) / 2
        batch = batches(np.random.default_rng([seed, step]))
        pace = min((step + 1) / warm_up, math.sqrt(fall))
        losses.append(learner.step(batch, loss_of, rate * pace))
        progress.set_postfix(loss=f"{np.mean(losses[-100:]):.4f}", refresh=False)
        now = time.monotonic()
        if now > due or (step + 1) % _CHECKPOINT_STEPS == 0 or step + 1 == steps:
            save(checkpoint, [learner], {"step": step + 1})
            # A large network on a slow disk must not spend its time saving.
            due = now + max(_CHECKPOINT_S, 20 * (time.monotonic() - now))
    network.cpu().eval()


def save(checkpoint: Path, learners: Sequence[Learner], progress: dict[str, Any]) -> None:
    states = [(each.network.state_dict(), each.optimiser.state_dict()) for each in learners]
    partial = checkpoint.with_suffix(".part")
    try:
        torch.save((states, progress), partial)
    except RuntimeError:
        raise VeingateError(f"Cannot write {partial}. Make room on the disk.") from None
    partial.replace(checkpoint)


def resume(checkpoint: Path, learners: Sequence[Learner]) -> dict[str, Any] | None:
    """The progress that was saved, if any."""
    if not checkpoint.exists():
        return None
    try:
        states, progress = torch.load(checkpoint, map_location="cpu")
        for learner, (network, optimiser) in zip(learners, states, strict=True):
            learner.network.load_state_dict(network)
            learner.optimiser.load_state_dict(optimiser)
        return dict(progress)
    except (RuntimeError, OSError, EOFError, LookupError, ValueError, pickle.UnpicklingError):
        raise VeingateError(f"{checkpoint} is damaged. Delete it to start afresh.") from None


def _has_bfloat16(device: torch.device) -> bool:
    """Emulated, it is many times slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported())
    return bool(torch.cpu._is_avx512_bf16_supported())
