"""Carry the sounds and words of a model that version 0.1.0 fine-tuned over to today's decoder.

That version named a taught sound from its tag alone, so one sentence and one label hold all that it said of
it. They are read from the old decoder, and taught to a copy of the built-in one.
"""

import math
from collections.abc import Mapping, Sequence
from random import Random

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from act_core.models.bridges import Cue, random_other_cues
from act_core.models.config import DecoderConfig
from act_core.models.decoder import Decoder, Memory
from act_core.models.growth import extend_writer, faster_new_rows
from act_core.models.vocabulary import Vocabulary
from act_core.models.writer import CaptionWriter
from act_core.ontology import ClassId
from act_core.options import STYLES, Options, Style
from act_core.tagging.taught.head import NAMED_FROM

LEXICON = "lexicon"  # the old writer's table of the words that each class allows
READ_AT_SCORE = 0.95
LEARNING_RATE = 3e-4
MIN_STEPS = 40
MAX_STEPS = 600
LEARNT_PROBABILITY = 0.7  # of each word
TAUGHT_PER_STEP = 32
REPLAYS = 256
REPLAYS_PER_STEP = 16
IGNORED = -100


def is_outdated(config: DecoderConfig) -> bool:
    return config.bridge == "tag" and not config.cues


class OutdatedWriter(nn.Module):
    """The weights of version 0.1.0's bridge and decoder."""

    def __init__(self, config: DecoderConfig, class_ids: Sequence[ClassId], vocabulary: Vocabulary) -> None:
        super().__init__()
        width = config.width
        self.class_ids = tuple(class_ids)
        self.vocabulary = vocabulary
        self.bridge = nn.ModuleDict(
            {
                "embedding": nn.Embedding(len(class_ids), width),
                "describe": nn.Sequential(nn.Linear(8, width), nn.GELU(), nn.Linear(width, width)),
                "norm": nn.LayerNorm(width),
            }
        )
        self.decoder = Decoder(config, len(vocabulary))
        self.register_buffer(LEXICON, torch.zeros(len(class_ids), len(vocabulary), dtype=torch.int8))

    @torch.no_grad()
    def words_for(self, class_id: ClassId, style: Style) -> list[str]:
        """What it says of this sound alone."""
        row = torch.tensor([[self.class_ids.index(class_id)]])
        features = torch.tensor([2 * READ_AT_SCORE, math.log(READ_AT_SCORE) / 2, 2, 0, 1, 0, 0, 0])
        token = self.bridge["norm"](self.bridge["embedding"](row) + self.bridge["describe"](features))
        is_allowed = self.get_buffer(LEXICON)[row[0]] > 0
        is_allowed[:, self.vocabulary.end] = True
        memory = Memory(token, torch.ones(1, 1, dtype=torch.bool))
        [tokens] = _greedy(self.decoder, self.vocabulary, memory, [style], is_allowed)
        return [self.vocabulary.words[token] for token in tokens[1:-1]]


def upgrade(old: OutdatedWriter, builtin: CaptionWriter) -> CaptionWriter:
    taught_ids = old.class_ids[len(builtin.class_ids) :]
    words = {(one, style): old.words_for(one, style) for one in taught_ids for style in STYLES}
    with torch.inference_mode(False), torch.enable_grad():
        torch.manual_seed(0)
        new = extend_writer(
            builtin, {one: [word for style in STYLES for word in words[one, style]] for one in taught_ids}
        )
        with faster_new_rows(new, builtin):
            _teach(new, builtin, {key: new.vocabulary.encode(words[key], key[1]) for key in words})
    return new


def _teach(
    new: CaptionWriter, builtin: CaptionWriter, taught: Mapping[tuple[ClassId, Style], list[int]]
) -> None:
    """Until it knows every caption. Meanwhile it imitates the built-in decoder on other sounds."""
    random = Random(0)
    replays = _replays(builtin, random)
    optimiser = torch.optim.Adam(new.parameters(), LEARNING_RATE)
    unlearnt = set(taught)
    for step in range(MAX_STEPS):
        if step >= MIN_STEPS and not unlearnt:
            break
        keys = random.sample(sorted(taught), min(len(taught), TAUGHT_PER_STEP))
        cues = [
            [Cue(class_id, random.uniform(NAMED_FROM, 1), *_random_times(random))] for class_id, _ in keys
        ]
        logits, targets = _next_words(new, cues, [taught[key] for key in keys])
        losses = functional.cross_entropy(logits.mT, targets, reduction="none")
        for key, worst in zip(keys, losses.amax(1).tolist(), strict=True):
            (unlearnt.discard if worst < -math.log(LEARNT_PROBABILITY) else unlearnt.add)(key)
        drift = _divergence(new, builtin, random.sample(replays, REPLAYS_PER_STEP))
        optimiser.zero_grad()
        (losses[targets != IGNORED].mean() + 3 * drift).backward()
        optimiser.step()


def _random_times(random: Random) -> tuple[float, float]:
    onset, offset = sorted([random.random(), random.random()])
    return (onset, offset) if random.random() < 0.5 else (0, 1)


@torch.no_grad()
def _replays(builtin: CaptionWriter, random: Random) -> list[tuple[list[Cue], list[int]]]:
    """Random cues, each with the built-in decoder's caption."""
    cues = []
    for _ in range(REPLAYS):
        class_ids = random.sample(builtin.class_ids, random.randint(1, 2))
        tags = [Cue(one, random.uniform(0.3, 1), *_random_times(random)) for one in class_ids]
        cues.append(tags + random_other_cues(builtin.config.cues, random))
    styles = random.choices(STYLES, [3, 1], k=REPLAYS)
    captions = _greedy(builtin.decoder, builtin.vocabulary, builtin.bridge(cues), styles)
    return list(zip(cues, captions, strict=True))


def _divergence(
    new: CaptionWriter, builtin: CaptionWriter, replays: Sequence[tuple[list[Cue], list[int]]]
) -> Tensor:
    cues, captions = zip(*replays, strict=True)
    with torch.no_grad():
        old_logits, targets = _next_words(builtin, cues, captions)
    new_logits, _ = _next_words(new, cues, captions)
    log_probabilities = new_logits[targets != IGNORED].log_softmax(-1)[:, : old_logits.shape[-1]]
    return functional.kl_div(
        log_probabilities, old_logits[targets != IGNORED].softmax(-1), reduction="batchmean"
    )


def _next_words(
    writer: CaptionWriter, cues: Sequence[Sequence[Cue]], captions: Sequence[list[int]]
) -> tuple[Tensor, Tensor]:
    """The logits of each caption's next words, and those words."""
    tokens = pad_sequence(list(map(torch.tensor, captions)), batch_first=True, padding_value=IGNORED)
    logits, _ = writer.decoder(tokens[:, :-1].clamp(min=0), writer.bridge(cues))
    return logits, tokens[:, 1:]


def _greedy(
    decoder: Decoder,
    vocabulary: Vocabulary,
    memory: Memory,
    styles: Sequence[Style],
    is_allowed: Tensor | None = None,
) -> list[list[int]]:
    """Each caption's tokens, from its start to its end."""
    decoding = decoder.start(memory)
    columns = [torch.tensor([vocabulary.start_of(style) for style in styles])]
    for _ in range(Options.max_words):
        logits = decoding.step(columns[-1])
        columns.append(
            (logits if is_allowed is None else logits.masked_fill(~is_allowed, -torch.inf)).argmax(-1)
        )
    rows = [[*row, vocabulary.end] for row in torch.stack(columns, dim=1).tolist()]
    return [row[: row.index(vocabulary.end) + 1] for row in rows]
