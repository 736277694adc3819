"""The training loop that every recipe uses."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.parallel import DistributedDataParallel

from act_core.runtime.placement import is_out_of_memory
from act_training.errors import TrainingError
from act_training.progress import Note, Progress, ProgressTimer, Report
from act_training.schema import Schedule
from act_training.trainer.checkpoints import (
    BEST_CHECKPOINT,
    LAST_CHECKPOINT,
    load_checkpoint,
    save_checkpoint,
)
from act_training.trainer.distributed import ProcessGroup
from act_training.trainer.logs import History, Logs
from act_training.trainer.objective import Objective
from act_training.trainer.plan import Plan

LOADER_THREADS = 4

MicroBatches = dict[int, Future[Any]]  # this process's, by their number within the step
OnBest = Callable[[dict[str, float]], object]


class Trainer:
    def __init__(
        self, objective: Objective, schedule: Schedule, folder: Path, processes: ProcessGroup
    ) -> None:
        self.objective = objective.to(processes.device)
        self.schedule = schedule
        self.processes = processes
        self.plan = Plan(schedule, objective.example_count)
        self.history: History = []
        self._folder = folder
        self._last_path = folder / LAST_CHECKPOINT
        self._best_path = folder / BEST_CHECKPOINT
        self._autocast_dtype = _autocast_dtype(schedule.precision, processes.device)
        self._optimiser = _optimiser(objective, schedule)
        self._scaler = torch.GradScaler(processes.device.type, enabled=self._autocast_dtype is torch.float16)
        self._step = 0
        self._epoch_loss = 0.0

    def fit(
        self, report: Report, stage: str = "Training", on_best: OnBest = lambda _: None
    ) -> dict[str, float]:
        """Train, or resume, to the end. Loads the best epoch's weights, and returns its metrics.

        The main process calls `on_best` with the metrics of each epoch that is the best so far.
        """
        self._folder.mkdir(parents=True, exist_ok=True)
        if self._last_path.exists():
            self._resume()
            report(Note(f"Resuming from step {self._step:,} of {self.plan.steps:,}."))
        for metrics in self.history:
            report(Progress(stage, int(metrics["step"]), self.plan.steps, figures=metrics))

        self._train(report, stage, on_best)
        if self._step < self.plan.steps:
            report(Note(f"Stopped early: {self.objective.monitored_metric} is no longer rising."))

        self.processes.barrier()  # until the main process has written the checkpoints
        final_path = self._best_path if self.objective.monitored_metric else self._last_path
        self.objective.load_state_dict(load_checkpoint(final_path)["model"])
        self.objective.eval()
        return self.history[self._best_epoch()]

    def _train(self, report: Report, stage: str, on_best: OnBest) -> None:
        network = DistributedDataParallel(self.objective) if self.processes.size > 1 else self.objective
        timer = ProgressTimer(stage, self.plan.steps, self._step)
        saved_at = time.monotonic()
        with ThreadPoolExecutor(LOADER_THREADS) as loader, closing(Logs(self._folder, report)) as logs:
            if self.processes.is_main:
                logs.update(self.history)
            next_batches = self._prefetch(loader, self._step)
            while self._step < self.plan.steps and not self._is_out_of_patience():
                batches = next_batches
                next_batches = self._prefetch(loader, self._step + 1)
                self._train_step(network, batches)

                ends_epoch = self._step % self.plan.steps_per_epoch == 0
                if ends_epoch:
                    self._end_epoch(on_best)
                is_save_due = time.monotonic() - saved_at >= 60 * self.schedule.save_minutes
                if self.processes.is_main and (ends_epoch or is_save_due):
                    self._save()
                    logs.update(self.history)
                    saved_at = time.monotonic()
                report(timer.at(self._step, self.history[-1] if ends_epoch else None))

    def _prefetch(self, loader: ThreadPoolExecutor, step: int) -> MicroBatches:
        numbered = list(enumerate(self.plan.micro_batches(step, self.processes.size)))
        own = numbered[self.processes.rank :: self.processes.size]
        return {number: loader.submit(self.objective.load, indices) for number, indices in own}

    def _train_step(self, network: nn.Module, batches: MicroBatches) -> None:
        self.objective.train()
        all_batches = self.plan.micro_batches(self._step, self.processes.size)
        term_count = sum(self.objective.term_count(indices) for indices in all_batches)
        loss = 0.0
        for number, batch in batches.items():
            random = self.plan.random(self._step, number)
            with _gradient_sync(network, enabled=number == max(batches)):
                loss += self._backward(network, batch.result(), random, term_count)
        loss = self.processes.sum(loss)
        if not math.isfinite(loss):
            raise TrainingError(f"the loss is not a number at step {self._step:,}: lower the learning rate")

        self._update_weights()
        self._step += 1
        self._epoch_loss += loss / self.plan.steps_per_epoch

    def _backward(
        self, network: nn.Module, batch: Any, random: np.random.Generator, term_count: int
    ) -> float:
        """Accumulate one micro-batch's gradients. Returns its share of the step's mean loss."""
        torch.manual_seed(int(random.integers(2**31)))
        dtype = self._autocast_dtype
        try:
            with torch.autocast(self.processes.device.type, dtype, enabled=dtype is not None):
                loss = network(batch, random) / term_count
            # Multiplied, because DistributedDataParallel averages the processes' gradients.
            self._scaler.scale(loss * self.processes.size).backward()
        except RuntimeError as error:
            if is_out_of_memory(error):
                raise TrainingError(
                    "out of memory: resume with a smaller schedule.micro_batch_size"
                ) from error
            raise
        return float(loss.item())

    def _update_weights(self) -> None:
        for group in self._optimiser.param_groups:
            group["lr"] = self.plan.learning_rate(self._step)
        self._scaler.unscale_(self._optimiser)
        nn.utils.clip_grad_norm_(self.objective.parameters(), self.schedule.max_gradient_norm)
        self._scaler.step(self._optimiser)
        self._scaler.update()
        self._optimiser.zero_grad()

    def _end_epoch(self, on_best: OnBest) -> None:
        self.objective.eval()
        with torch.no_grad():
            validation_metrics = self.objective.validate(self.processes)
        self.history.append(
            {
                "epoch": len(self.history) + 1,
                "step": self._step,
                "learning_rate": self.plan.learning_rate(self._step - 1),
                "loss": self._epoch_loss,
                **validation_metrics,
            }
        )
        self._epoch_loss = 0
        # Before the last checkpoint: a run killed between the two repeats this epoch, and writes it again.
        if self.processes.is_main and self._epochs_since_best() == 0:
            if self.objective.monitored_metric:
                save_checkpoint(self._best_path, model=self.objective.state_dict(), step=self._step)
            on_best(self.history[-1])

    def _best_epoch(self) -> int:
        """Its index in `history`."""
        monitored = self.objective.monitored_metric
        if monitored is None:
            return len(self.history) - 1
        # Captions may score the same for many epochs, so the loss breaks ties.
        ranks = [(metrics[monitored], -metrics.get("validation_loss", 0)) for metrics in self.history]
        return ranks.index(max(ranks))

    def _epochs_since_best(self) -> int:
        return len(self.history) - 1 - self._best_epoch()

    def _is_out_of_patience(self) -> bool:
        if self.schedule.patience is None or not self.history:
            return False
        return self._epochs_since_best() >= self.schedule.patience

    def _save(self) -> None:
        save_checkpoint(
            self._last_path,
            model=self.objective.state_dict(),
            optimiser=self._optimiser.state_dict(),
            scaler=self._scaler.state_dict(),
            step=self._step,
            epoch_loss=self._epoch_loss,
            history=self.history,
            fingerprint=self.objective.fingerprint,
        )

    def _resume(self) -> None:
        state = load_checkpoint(self._last_path)
        if state["fingerprint"] != self.objective.fingerprint or not self._has_same_shapes(state["model"]):
            raise TrainingError(
                f"{self._folder}: the examples have changed since this run began; "
                "restore them or start a new run"
            )
        self.objective.load_state_dict(state["model"])
        self._optimiser.load_state_dict(state["optimiser"])
        if state["scaler"]:
            self._scaler.load_state_dict(state["scaler"])
        self._step = state["step"]
        self._epoch_loss = state["epoch_loss"]
        self.history = state["history"]

    def _has_same_shapes(self, stored: dict[str, torch.Tensor]) -> bool:
        """The number of classes and of words depends on the examples."""
        shapes = {name: weight.shape for name, weight in self.objective.state_dict().items()}
        return shapes == {name: weight.shape for name, weight in stored.items()}


def _gradient_sync(network: nn.Module, *, enabled: bool) -> AbstractContextManager[None]:
    """Processes need to exchange gradients only after a step's last micro-batch."""
    if isinstance(network, DistributedDataParallel) and not enabled:
        no_sync: AbstractContextManager[None] = network.no_sync()
        return no_sync
    return nullcontext()


def _autocast_dtype(precision: str, device: torch.device) -> torch.dtype | None:
    if precision != "auto":
        return {"float16": torch.float16, "bfloat16": torch.bfloat16}.get(precision)
    if device.type != "cuda":
        return None
    return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16


def _optimiser(objective: Objective, schedule: Schedule) -> torch.optim.Optimizer:
    trainable = [parameter for parameter in objective.parameters() if parameter.requires_grad]
    if schedule.optimiser == "adam":
        return torch.optim.Adam(trainable, weight_decay=schedule.weight_decay, fused=True)
    matrices = [parameter for parameter in trainable if parameter.ndim > 1]
    biases_and_norms = [parameter for parameter in trainable if parameter.ndim <= 1]
    groups = [
        {"params": matrices, "weight_decay": schedule.weight_decay},
        {"params": biases_and_norms, "weight_decay": 0},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
