"""The training loop of every network: mixed precision, several processes, progress and checkpoints."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import send_to_device
from tqdm import tqdm

from probmesh.errors import ModelError
from probmesh_indexer.arrays import Array
from probmesh_indexer.labelled.examples import Example
from probmesh_indexer.labelled.job import Job, is_leader
from probmesh_indexer.neural.checkpoints import Progress, State
from probmesh_indexer.neural.hardware import best_device, fastest_float
from probmesh_indexer.settings import Neural

_PRECISIONS = {torch.bfloat16: "bf16", torch.float16: "fp16", torch.float32: "no"}
# Looking at the loss or the clock makes a GPU wait, so it is not done at every step.
_STEPS_PER_LOOK = 10
_WARM_UP = 0.05
# Rae et al.'s schedule.
_LEAST_GAIN = 0.001
_SLOWDOWN = 1 / 3
_PATIENCE = 2


@dataclass(frozen=True, slots=True)
class Course:
    """With a `score`, the rate falls when that stops rising. Without, it warms up and falls to zero."""

    name: str
    network: torch.nn.Module  # whose `forward` takes a batch and returns the loss
    optimizer: torch.optim.Optimizer
    plan: Callable[[np.random.Generator], list[Array]]  # an epoch's batches, as rows of the training sample
    collate: Callable[[Sequence[Example]], dict[str, torch.Tensor]]
    score: Callable[[], float] | None = None
    max_gradient_norm: float | None = None


def fit(course: Course, job: Job, settings: Neural) -> None:
    _Run(course, job, settings).finish()


class _Run:
    def __init__(self, course: Course, job: Job, settings: Neural) -> None:
        self._course, self._job, self._settings = course, job, settings
        device = best_device()
        self._accelerator = Accelerator(
            cpu=device.type == "cpu", mixed_precision=_PRECISIONS[fastest_float(device)]
        )
        self._rates = [group["lr"] for group in course.optimizer.param_groups]
        self._network, self._optimizer = self._accelerator.prepare(course.network, course.optimizer)
        self._state = State(course.network, course.optimizer, {})
        self._path = job.checkpoints / f"{course.name}.checkpoint"
        self._progress = self._state.restore(self._path) if self._path.exists() else Progress()
        self._started = time.monotonic() - self._progress.seconds
        self._saved_at = self._progress.seconds

    def finish(self) -> None:
        progress = self._progress
        while not progress.finished and progress.epoch < self._settings.epochs:
            loss = self._train_epoch()
            outcome = self._judge_epoch()
            self._job.tell(
                f"{self._course.name}, epoch {progress.epoch + 1}: loss {loss:.4g}{outcome}, "
                f"after {progress.seconds / 60:.1f} minutes"
            )
            progress.epoch, progress.step = progress.epoch + 1, 0
            self._save()
        if self._state.best:
            self._course.network.load_state_dict(self._state.best)
        self._accelerator.unwrap_model(self._network, keep_fp32_wrapper=False).eval()

    def _train_epoch(self) -> float:
        progress, processes = self._progress, self._accelerator.num_processes
        batches = self._course.plan(np.random.default_rng(progress.epoch))
        steps = -(-len(batches) // processes)
        self._network.train()
        losses, loss = [], float("nan")
        name = f"{self._course.name}, epoch {progress.epoch + 1}"
        hidden = None if is_leader() else True
        with tqdm(desc=name, total=steps, initial=progress.step, leave=False, disable=hidden) as bar:
            while progress.step < steps and not progress.finished:
                # Every process must take as many steps, so the last ones wrap around.
                place = progress.step * processes + self._accelerator.process_index
                # Seeding each step makes a resumed run equal to one that never stopped.
                torch.manual_seed(progress.epoch << 32 | place)
                self._set_rate((progress.epoch + (progress.step + 0.5) / steps) / self._settings.epochs)
                losses.append(self._step(batches[place % len(batches)]))
                progress.step += 1
                bar.update()
                if progress.step % _STEPS_PER_LOOK == 0 or progress.step == steps:
                    loss, losses = self._look(torch.stack(losses).mean(), loss), []
                    bar.set_postfix(loss=f"{loss:.4g}")
        return loss

    def _step(self, rows: Array) -> torch.Tensor:
        batch = self._course.collate(self._job.training.part(rows).read())
        loss: torch.Tensor = self._network(**send_to_device(batch, self._accelerator.device))
        self._accelerator.backward(loss)
        if self._course.max_gradient_norm:
            self._accelerator.clip_grad_norm_(self._network.parameters(), self._course.max_gradient_norm)
        self._optimizer.step()
        self._optimizer.zero_grad()
        return loss.detach()

    def _look(self, latest: torch.Tensor, running: float) -> float:
        """Check the clock and the loss, and return the running mean of the loss."""
        progress, settings = self._progress, self._settings
        loss, progress.seconds = self._agreed(float(latest), time.monotonic() - self._started)
        if not np.isfinite(loss):
            raise ModelError("training diverged: start again with a lower learning_rate")
        progress.finished = self._share_of_time() >= 1
        if progress.seconds - self._saved_at >= 60 * settings.checkpoint_minutes and not progress.finished:
            self._save()
        return loss if np.isnan(running) else 0.8 * running + 0.2 * loss

    def _share_of_time(self) -> float:
        return self._progress.seconds / (60 * self._settings.minutes) if self._settings.minutes else 0.0

    def _set_rate(self, share_of_steps: float) -> None:
        done = max(share_of_steps, self._share_of_time())
        linear = min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        factor = _SLOWDOWN**self._progress.slowdowns if self._course.score else linear
        for group, rate in zip(self._course.optimizer.param_groups, self._rates, strict=True):
            group["lr"] = rate * factor

    def _judge_epoch(self) -> str:
        if not self._course.score:
            return ""
        progress, network = self._progress, self._course.network.eval()
        with torch.no_grad():
            [score] = self._agreed(self._course.score())
        is_flat = score <= progress.best_score + _LEAST_GAIN
        progress.flat_epochs = progress.flat_epochs + 1 if is_flat else 0
        progress.slowdowns += is_flat
        progress.finished |= progress.flat_epochs >= _PATIENCE
        if score > progress.best_score:
            progress.best_score = score
            self._state.best.update(
                {name: t.to("cpu", copy=True) for name, t in network.state_dict().items()}
            )
        return f", validation micro-F1 {score:.4f}"

    def _agreed(self, *values: float) -> list[float]:
        """The means over all processes, which must all take the same decisions."""
        own = torch.tensor(values, device=self._accelerator.device)
        return list(self._accelerator.reduce(own, "mean").tolist())

    def _save(self) -> None:
        self._saved_at = self._progress.seconds
        if is_leader():
            self._state.save(self._path, self._progress)
