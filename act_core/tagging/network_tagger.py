"""Run a tagger network on windows of sound: levelling, padding, batching and precision."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import torch

from act_core.audio import level
from act_core.audio.stream import Samples
from act_core.models.quantised import quantise
from act_core.models.weights import joined_hash, stored_weights, weights_hash
from act_core.ontology import ClassId
from act_core.runtime.executor import Executor
from act_core.runtime.workers import parallel_map
from act_core.tagging.network import NetworkOutput, TaggerNetwork
from act_core.tagging.scores import ClassScores
from act_core.tagging.tagger import PatchLogits, WindowTags
from act_core.timeline import STEP_S

PASS_S = 20  # of sound on one core. Less would read the weights too often, and more only takes memory.
ADDED_HEADS = ("joint.", "taught.")  # they read the encoder, and leave its embeddings as they are


class NetworkTagger:
    """A `Tagger`. If the executor's precision is int8, the network is quantised in place."""

    def __init__(
        self,
        network: TaggerNetwork,
        class_ids: Sequence[ClassId],
        executor: Executor,
        untrained_ids: Iterable[ClassId] = (),
    ) -> None:
        self.network = network
        self.rate_hz = network.rate_hz
        self.class_ids = tuple(class_ids)
        self.unreliable_ids = network.mistaken_ids.union(untrained_ids)
        self._executor = executor
        self._step_samples = round(STEP_S * self.rate_hz)

        weights = stored_weights(network)
        added_heads = {name: weights.pop(name) for name in list(weights) if name.startswith(ADDED_HEADS)}
        self.encoder_hash = weights_hash(weights)
        self.weights_hash = self.encoder_hash
        if added_heads:
            self.weights_hash = joined_hash([self.encoder_hash, weights_hash(added_heads)])
        if executor.placement.precision == "int8":
            del weights  # so that each layer's floats are freed as it is replaced
            quantise(network)

    def tag(self, waves: Sequence[Samples], *, max_gain_db: float = level.MAX_GAIN_DB) -> list[WindowTags]:
        inputs = {
            index: self._prepare(wave, max_gain_db)
            for index, wave in enumerate(waves)
            if not level.is_silent(wave)
        }
        outputs = self._run_all(inputs)
        return [self._window_tags(wave, outputs.get(index)) for index, wave in enumerate(waves)]

    def _prepare(self, wave: Samples, max_gain_db: float) -> Samples:
        if self.network.normalises_level:
            wave = level.normalise(wave, max_gain_db=max_gain_db)
        return self.network.pad(wave)

    def _run_all(self, inputs: Mapping[int, Samples]) -> dict[int, NetworkOutput]:
        """Only windows of equal length share a batch, so that none is padded for another's sake."""
        by_length = defaultdict[int, list[int]](list)
        for index, wave in inputs.items():
            by_length[len(wave)].append(index)

        def run(indices: list[int]) -> Iterable[tuple[int, NetworkOutput]]:
            outputs = self._executor.map(self._run_batch, [inputs[index] for index in indices])
            return zip(indices, outputs, strict=True)

        if self._executor.placement.device == "cpu":
            # Each core takes windows of its own, which is faster than all cores sharing each window.
            share = max(1, len(inputs) // torch.get_num_threads())
            batches = []
            for length, same in by_length.items():
                size = min(share, math.ceil(PASS_S * self.rate_hz / length))
                batches += [same[at : at + size] for at in range(0, len(same), size)]
            batches.sort(key=lambda batch: len(batch) * len(inputs[batch[0]]), reverse=True)
            results = parallel_map(run, batches)
        else:
            results = [run(indices) for indices in by_length.values()]
        return {index: output for pairs in results for index, output in pairs}

    def _run_batch(self, waves: Sequence[Samples]) -> list[NetworkOutput]:
        """For each wave, on the CPU: its logits, and the embedding of the window as a whole."""
        placement = self._executor.placement
        batch = torch.from_numpy(np.stack(waves))
        if placement.device == "cuda":
            batch = batch.pin_memory().to(placement.device, non_blocking=True)
        features = self.network.front_end(batch.to(placement.device))
        output: NetworkOutput | None = None
        if placement.precision in ("float16", "bfloat16"):
            with torch.autocast(placement.device, getattr(torch, placement.precision)):
                output = self.network(features)
        if output is None or not output.logits.isfinite().all():  # half precision can overflow
            output = self.network(features)
        columns = [output.logits, output.embedding[:, 0].clone()]  # a view would keep every row
        if output.category_logits is not None:
            columns.append(output.category_logits)
        return list(map(NetworkOutput, *(column.float().cpu() for column in columns)))

    def _window_tags(self, wave: Samples, output: NetworkOutput | None) -> WindowTags:
        if output is None:
            return WindowTags.silence(self.class_ids, steps=math.ceil(len(wave) / self._step_samples))
        scores = self.network.scores(output.logits)
        track = self.network.track(output.logits, scores, level.audible_steps(wave, self._step_samples))
        categories = None
        if output.category_logits is not None:
            categories = ClassScores(self.network.cat_ids, output.category_logits.softmax(0).numpy())
        return WindowTags(
            ClassScores(self.class_ids, scores.numpy()),
            track.numpy(),
            embedding=output.embedding.numpy(),
            patch_logits=PatchLogits(output.logits.numpy(), self.network.tokens_per_step),
            categories=categories,
        )
