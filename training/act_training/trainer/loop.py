"""The training loop that every recipe uses."""

import math
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, nullcontext
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.nn.parallel import DistributedDataParallel

from act_core.runtime.placement import is_out_of_memory
from act_training.errors import TrainingError
from act_training.progress import Note, Pace, Report
from act_training.schema import Schedule
from act_training.trainer.checkpoints import History, Logs, load_checkpoint, save_checkpoint
from act_training.trainer.distributed import Team
from act_training.trainer.objective import Objective
from act_training.trainer.plan import Plan


class Trainer:
    def __init__(self, objective: Objective, schedule: Schedule, folder: Path, team: Team) -> None:
        self.objective, self.schedule, self.team = objective.to(team.device), schedule, team
        self.plan = Plan(schedule, objective.examples)
        self._folder, self._last, self._best = folder, folder / "last.pt", folder / "best.pt"
        self._precision = _precision(schedule.precision, team.device)
        self._optimiser = _optimiser(objective, schedule)
        self._scaler = torch.GradScaler(team.device.type, enabled=self._precision is torch.float16)
        self._step, self._epoch_loss = 0, 0.0
        self.history: History = []

    def fit(self, report: Report, stage: str = "Training") -> dict[str, float]:
        """Train, or resume, to the end. Leaves the best epoch's weights, and gives its figures."""
        self._folder.mkdir(parents=True, exist_ok=True)
        if self._last.exists():
            self._resume()
            report(Note(f"Resuming from step {self._step:,} of {self.plan.steps:,}."))
        pace, saved_at = Pace(stage, self.plan.steps, self._step), time.monotonic()
        for figures in self.history:
            report(Pace(stage, self.plan.steps, int(figures["step"])).at(int(figures["step"]), figures))
        network = DistributedDataParallel(self.objective) if self.team.size > 1 else self.objective
        with ExitStack() as cleanup:
            loader = cleanup.enter_context(ThreadPoolExecutor(4))
            logs = (
                cleanup.enter_context(closing(Logs(self._folder, self.history))) if self.team.leads else None
            )
            upcoming = self._fetch(loader, self._step)
            while self._step < self.plan.steps and not self._out_of_patience():
                batches, upcoming = upcoming, self._fetch(loader, self._step + 1)
                self._learn(network, batches)
                ends_epoch = self._step % self.plan.steps_per_epoch == 0
                if ends_epoch:
                    self._end_epoch()
                if logs and (ends_epoch or time.monotonic() - saved_at >= 60 * self.schedule.save_minutes):
                    self._save()
                    saved_at = time.monotonic()
                if logs and ends_epoch:
                    logs.add_last(self.history)
                report(pace.at(self._step, self.history[-1] if ends_epoch else None))
        if self._step < self.plan.steps:
            report(Note(f"Stopped early: {self.objective.watched} is no longer rising."))
        self.team.lead(lambda: None)  # the checkpoints are now written
        self.objective.load_state_dict(
            load_checkpoint(self._best if self.objective.watched else self._last)["model"]
        )
        self.objective.eval()
        return self.history[self._best_epoch()]

    def _fetch(self, loader: ThreadPoolExecutor, step: int) -> dict[int, Future[Any]]:
        parts = list(enumerate(self.plan.micro_batches(step, self.team.size)))
        own = parts[self.team.rank :: self.team.size]
        return {part: loader.submit(self.objective.load, indices) for part, indices in own}

    def _learn(self, network: nn.Module, batches: dict[int, Future[Any]]) -> None:
        self.objective.train()
        weight = sum(map(self.objective.weight, self.plan.micro_batches(self._step, self.team.size)))
        loss = 0.0
        for part, batch in batches.items():
            random = self.plan.random(self._step, part)
            torch.manual_seed(int(random.integers(2**31)))
            gathering = isinstance(network, DistributedDataParallel) and part != max(batches)
            try:
                with network.no_sync() if gathering else nullcontext():  # type: ignore[operator]
                    with torch.autocast(
                        self.team.device.type, self._precision, enabled=self._precision is not None
                    ):
                        share = network(batch.result(), random) / weight
                    # The processes' gradients are averaged.
                    self._scaler.scale(share * self.team.size).backward()
            except RuntimeError as error:
                if is_out_of_memory(error):
                    raise TrainingError(
                        "out of memory: resume with a smaller schedule.micro_batch_size"
                    ) from error
                raise
            loss += share.item()
        if not math.isfinite(loss := self.team.total(loss)):
            raise TrainingError(f"the loss is not a number at step {self._step:,}: lower the learning rate")

        for group in self._optimiser.param_groups:
            group["lr"] = self.plan.learning_rate(self._step)
        self._scaler.unscale_(self._optimiser)
        nn.utils.clip_grad_norm_(self.objective.parameters(), self.schedule.max_gradient_norm)
        self._scaler.step(self._optimiser)
        self._scaler.update()
        self._optimiser.zero_grad()
        self._step, self._epoch_loss = self._step + 1, self._epoch_loss + loss / self.plan.steps_per_epoch

    def _end_epoch(self) -> None:
        self.objective.eval()
        with torch.no_grad():
            validation = self.objective.validate(self.team)
        place = {"epoch": len(self.history) + 1, "step": self._step}
        rate = self.plan.learning_rate(self._step - 1)
        self.history.append({**place, "learning_rate": rate, "loss": self._epoch_loss, **validation})
        self._epoch_loss = 0
        # Before the last checkpoint: a run killed between the two repeats this epoch, and writes it again.
        if self.team.leads and self.objective.watched and self._best_epoch() == len(self.history) - 1:
            save_checkpoint(self._best, model=self.objective.state_dict(), step=self._step)

    def _best_epoch(self) -> int:
        if self.objective.watched is None:
            return len(self.history) - 1
        # Captions may score the same for epochs on end, and then the loss decides.
        merits = [
            (figures[self.objective.watched], -figures.get("validation_loss", 0)) for figures in self.history
        ]
        return merits.index(max(merits))

    def _out_of_patience(self) -> bool:
        patience = self.schedule.patience
        return bool(patience and self.history and len(self.history) - 1 - self._best_epoch() >= patience)

    def _save(self) -> None:
        save_checkpoint(
            self._last,
            model=self.objective.state_dict(),
            optimiser=self._optimiser.state_dict(),
            scaler=self._scaler.state_dict(),
            step=self._step,
            epoch_loss=self._epoch_loss,
            history=self.history,
            fingerprint=self.objective.fingerprint,
        )

    def _resume(self) -> None:
        state = load_checkpoint(self._last)
        if state["fingerprint"] != self.objective.fingerprint:
            raise TrainingError(
                f"{self._folder}: the examples have changed since this run began; restore them or start anew"
            )
        self.objective.load_state_dict(state["model"])
        self._optimiser.load_state_dict(state["optimiser"])
        if state["scaler"]:
            self._scaler.load_state_dict(state["scaler"])
        self._step, self._epoch_loss, self.history = state["step"], state["epoch_loss"], state["history"]


def _precision(name: str, device: torch.device) -> torch.dtype | None:
    if name == "auto":
        if device.type != "cuda":
            return None
        return torch.bfloat16 if torch.cuda.is_bf16_supported(False) else torch.float16
    return {"float16": torch.float16, "bfloat16": torch.bfloat16}.get(name)


def _optimiser(objective: Objective, schedule: Schedule) -> torch.optim.Optimizer:
    learnt = [parameter for parameter in objective.parameters() if parameter.requires_grad]
    if schedule.optimiser == "adam":
        return torch.optim.Adam(learnt, weight_decay=schedule.weight_decay, fused=True)
    groups = [
        {"params": [p for p in learnt if p.ndim > 1], "weight_decay": schedule.weight_decay},
        {"params": [p for p in learnt if p.ndim <= 1], "weight_decay": 0},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
