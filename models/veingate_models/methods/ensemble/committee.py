"""Six classifiers that learn side by side in steps, and vote."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional
from tqdm import tqdm

from veingate.arrays import Floats, Rng
from veingate.recognition.vector.feature_maps import NAMES
from veingate_models.methods.ensemble import schedule
from veingate_models.methods.ensemble.lessons import BATCH, Lessons
from veingate_models.methods.ensemble.networks import Classifier
from veingate_models.training import Learner, resume, save, without_denormals

_STEP_EPOCHS = 4
_SHARE_EVERY = 5  # Steps, from the second on.
_RATE = 1e-3


@dataclass(frozen=True)
class Variant:
    """The paper's ablation. `veingate train` uses everything."""

    shared_learning: bool = True
    speed_adjustment: bool = True
    augmentation: bool = True


class Committee:
    def __init__(self, lessons: Lessons, variant: Variant, seed: int) -> None:
        self._lessons, self._variant, self._seed = lessons, variant, seed
        torch.manual_seed(seed)
        self.classifiers = [Classifier(at, lessons.labels.max() + 1) for at in range(len(NAMES))]
        self._learners = [Learner(each) for each in self.classifiers]
        self.close_test = lessons.close_test(np.random.default_rng(seed))
        self._shared = schedule.shared_epochs(self.close_test[0])
        self._weights, self._losses, self.scores = np.full((3, len(NAMES)), 1 / len(NAMES))

    @property
    def weights(self) -> Floats:
        return schedule.admitted(self._weights, self.scores)

    @without_denormals()
    def learn(self, epochs: int, checkpoint: Path) -> None:
        steps, done = math.ceil(epochs / _STEP_EPOCHS), 0
        if saved := resume(checkpoint, self._learners):
            done, (self._weights, self._losses, self.scores) = (
                saved["step"],
                np.array(saved["standing"]),
            )
        progress = tqdm(range(done, steps), checkpoint.stem, steps, initial=done, mininterval=5)
        for step in progress:
            rng = np.random.default_rng([self._seed, step])
            torch.manual_seed(rng.integers(2**31))
            rate = _RATE * (1 + math.cos(math.pi * step / steps)) / 2
            self._study(self._timetables(step, min(epochs, _STEP_EPOCHS)), rate, rng)
            self._take_close_test()
            progress.set_postfix(loss=f"{self._losses.mean():.4f}", refresh=False)
            standing = np.array([self._weights, self._losses, self.scores]).tolist()
            save(checkpoint, self._learners, {"step": step + 1, "standing": standing})

    @torch.no_grad()
    def chances(self, maps: Floats) -> Floats:
        """By network, picture and finger."""
        chances = [
            learner.network.eval()(batch.to(learner.device)).softmax(1).cpu()
            for at, learner in enumerate(self._learners)
            for batch in torch.split(torch.from_numpy(maps[:, [at]]), BATCH)
        ]
        return torch.cat(chances).reshape(len(NAMES), len(maps), -1).numpy()

    def vote(self, chances: Floats) -> Floats:
        return np.asarray(np.tensordot(self.weights, chances, 1).argmax(1))

    def _timetables(self, step: int, nominal: int) -> list[list[int]]:
        """For each network, the map of each epoch. It ends on its own, which it is tested on."""
        losses = self._losses if self._variant.speed_adjustment else np.ones(len(NAMES))
        sharing = self._variant.shared_learning and step % _SHARE_EVERY == 1
        return [
            (self._shared[at] if sharing else []) + [at] * epochs
            for at, epochs in enumerate(schedule.adjusted_epochs(nominal, losses))
        ]

    def _study(self, timetables: list[list[int]], rate: float, rng: Rng) -> None:
        for epoch in range(max(map(len, timetables))):
            maps, labels = self._lessons.epoch(rng, self._variant.augmentation)
            for learner, timetable in zip(self._learners, timetables, strict=True):
                if epoch < len(timetable):
                    learner.network.train()
                    for rows in np.array_split(np.arange(len(maps)), round(len(maps) / BATCH)):
                        batch = maps[rows, timetable[epoch], None], labels[rows]
                        learner.step(batch, functional.cross_entropy, rate)

    def _take_close_test(self) -> None:
        maps, labels = self.close_test
        # Batch norm's running averages lag far behind, after a few batches or another map.
        for at, learner in enumerate(self._learners):
            batches = torch.split(torch.from_numpy(maps[: 2 * BATCH, [at]]), BATCH)
            torch.optim.swa_utils.update_bn(batches, learner.network, learner.device)
        chances = self.chances(maps)
        self.scores = (chances.argmax(2) == labels).mean(1)
        self._losses = 1e-6 - np.log(chances[:, np.arange(len(labels)), labels] + 1e-9).mean(1)
        self._weights = schedule.reweighted(self._weights, self.scores, self._losses)
