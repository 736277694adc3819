"""Teach the decoder the new words, while it goes on saying of other sounds what it said before."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from act_core.captioning.writing import write
from act_core.models.bridges import Sound
from act_core.ontology import ClassId
from act_core.options import Options, Style
from act_core.tagging.taught.head import NAMED_FROM
from act_training.finetune.prompts import Prompt, Prompter, any_time, strongest
from act_training.progress import Report, counted
from act_training.trainer.distributed import Team
from act_training.trainer.objective import Objective
from act_training.trainer.plan import Indices
from act_training.trainer.teacher_forcing import IGNORED, pad, word_loss

NEW_SHARE = 1 / 3  # of each batch; the rest is replay


@dataclass(frozen=True)
class Said:
    prompt: Prompt
    tokens: list[int]
    new_class: ClassId | None = None  # which the prompt lacks


@torch.no_grad()
def replay(old: Prompter, prompts: Sequence[Prompt], report: Report) -> list[Said]:
    """The old decoder's own captions for these tags."""
    vocabulary, said, starts = old.writer.vocabulary, [], range(0, len(prompts), 50)
    for turn, at in enumerate(counted(starts, len(starts), "Recalling what it knows", report)):
        batch, options = prompts[at : at + 50], Options(beam_size=1, style=style_of(turn))
        found = write(old.writer, old.memory(batch), options, old.sounds(batch))
        said += [
            Said(prompt, [vocabulary.start_of(options.style), *best.tokens, vocabulary.end])
            for prompt, [best] in zip(batch, found, strict=True)
        ]
    return said


def style_of(turn: int) -> Style:
    return "label" if turn % 4 == 3 else "sentence"


class WordingObjective(Objective):
    def __init__(
        self,
        prompter: Prompter,
        old: Prompter,
        *,
        new: list[list[Said]],
        replays: list[Said],
        held_out: list[Said],
    ) -> None:
        """`new` has a list for each new class. The prompts of `held_out` are as the tagger gives them."""
        super().__init__()
        self.writer, self._prompter, self._old = prompter.writer, prompter, old
        self._new, self._replays, self._held_out = new, replays, held_out
        self.examples = len(replays)

    def forward(self, batch: Indices, random: np.random.Generator) -> Tensor:
        chance, cut = Random(int(random.integers(2**62))), max(1, round(NEW_SHARE * len(batch)))
        lessons = [self._with_its_class(chance.choice(chance.choice(self._new)), chance) for _ in range(cut)]
        replays = [self._replays[index] for index in batch[cut:] if len(batch) > cut] or self._replays[:1]
        return len(batch) * (self._new_loss(lessons) + self._drift(replays, chance))

    def validate(self, team: Team) -> dict[str, float]:
        return {"validation_loss": self._new_loss(self._held_out).item()} if self._held_out else {}

    def _with_its_class(self, said: Said, random: Random) -> Said:
        """In another recording the old tags will differ, so the new one must be enough."""
        assert said.new_class is not None
        others = random.choice(self._replays).prompt if random.random() < 0.25 else said.prompt
        own = Sound(said.new_class, random.uniform(NAMED_FROM, 1), any_time(random))
        return Said(
            strongest([own, *others[:-1], *self._suspicion(1 - own.score, said.new_class, random)]),
            said.tokens,
        )

    def _suspicion(self, most: float, but: ClassId | None, random: Random) -> list[Sound]:
        """Now and then a new class, with too low a score to be named."""
        index = random.choice(self._new)[0].new_class
        assert index is not None
        return (
            [Sound(index, most * random.random(), any_time(random))]
            if index != but and random.random() < 0.5
            else []
        )

    def _new_loss(self, lessons: Sequence[Said]) -> Tensor:
        memory = self._prompter.memory([said.prompt for said in lessons])
        captions = [said.tokens for said in lessons]
        return word_loss(self.writer.decoder, memory, captions)[0] / sum(
            len(tokens) - 1 for tokens in captions
        )

    def _drift(self, replays: Sequence[Said], random: Random) -> Tensor:
        """How far each next word's odds have moved from the old decoder's."""
        tokens = pad([said.tokens for said in replays], self.writer.decoder.positions.device)
        given, scored = tokens[:, :-1].clamp(min=0), tokens[:, 1:] != IGNORED
        with torch.no_grad():
            memory = self._old.memory([said.prompt for said in replays])
            before = self._old.writer.decoder(given, memory)[0][scored]
        prompts = [strongest([*said.prompt, *self._suspicion(NAMED_FROM, None, random)]) for said in replays]
        after = self.writer.decoder(given, self._prompter.memory(prompts))[0][scored].log_softmax(-1)
        return functional.kl_div(after[:, : before.shape[1]], before.softmax(-1), reduction="batchmean")
