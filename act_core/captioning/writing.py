"""From a bridge's memory to captions: the search, and the rules of wording that bind it."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from act_core.captioning.search import Constraint, Hypothesis, Search, beam_search, no_repeated_phrase
from act_core.models.bridges import Sound
from act_core.models.decoder import Memory
from act_core.models.model import NAMES, Writer
from act_core.models.vocabulary import Vocabulary
from act_core.options import Options
from act_core.timeline import FUNCTION_WORDS

MUST_NAME = {"sentence": 3, "label": 2}
OMISSION = 8.0  # what leaving one out costs, in log-probability: less than rambling on would
ORDER_WORDS = frozenset(["then", "followed", "before"])
_LINKS = ORDER_WORDS | {"and", "while", "as", "with"}


def write(
    writer: Writer, memory: Memory, options: Options, sounds: Sequence[Sequence[Sound]] = ()
) -> list[list[Hypothesis]]:
    """Each clip's captions, best first. `sounds` are those that a tag bridge made `memory` from."""
    vocabulary, clips = writer.vocabulary, len(memory.tokens)
    search = Search(vocabulary.start_of(options.style), vocabulary.end, options.beam_size, options.max_words)
    if sounds:  # the paper's models get their authors' treatment: no constraint on the search
        faithful = _grounded(writer, sounds, options), _complete(writer, sounds, options)
        fluent = _whole(vocabulary, memory.tokens.device), _no_echo(vocabulary, memory.tokens.device)
        search = replace(search, constraints=(*faithful, *fluent))
    decoding = writer.decoder.start(memory, beams=search.beams, steps=search.max_words)
    found = beam_search(decoding, search, clips=clips, device=memory.tokens.device)
    return [_tidy(hypotheses, vocabulary, search.max_words) for hypotheses in found] if sounds else found


def _grounded(writer: Writer, clips: Sequence[Sequence[Sound]], options: Options) -> Constraint:
    """Only words that one of the clip's sounds supports, and an order only where they have times."""
    lexicon, vocabulary = writer.get_buffer("lexicon"), writer.vocabulary
    allowed = torch.stack([lexicon[[sound.class_index for sound in sounds]].amax(0) > 0 for sounds in clips])
    for row, sounds in zip(allowed, clips, strict=True):
        row[vocabulary.known(ORDER_WORDS)] &= any(sound.span for sound in sounds)
    allowed[:, vocabulary.end] = True
    struck = ~allowed.repeat_interleave(options.beam_size, dim=0)

    def constraint(tokens: Tensor, log_probs: Tensor) -> None:
        log_probs.masked_fill_(struck, -torch.inf)

    return constraint


def _complete(writer: Writer, clips: Sequence[Sequence[Sound]], options: Options) -> Constraint:
    """Ending is dear until the strongest sounds are named, since a shorter caption is always likelier."""
    lexicon = writer.get_buffer("lexicon")
    due = [lexicon[[sound.class_index for sound in sounds[: MUST_NAME[options.style]]]] for sounds in clips]
    padded = pad_sequence(due, batch_first=True, padding_value=NAMES)
    naming = (padded == NAMES).repeat_interleave(options.beam_size, dim=0)  # [rows, sounds, words]

    def constraint(tokens: Tensor, log_probs: Tensor) -> None:
        named = naming.gather(2, tokens[:, None].expand(-1, naming.shape[1], -1)).any(2)
        log_probs[:, writer.vocabulary.end] -= OMISSION * (~named).sum(1)

    return constraint


def _whole(vocabulary: Vocabulary, device: torch.device) -> Constraint:
    """A caption is not empty, and does not end on "and" or "a". It may "pass by"."""
    dangling = torch.zeros(len(vocabulary), dtype=torch.bool, device=device)
    dangling[[*vocabulary.starts, *vocabulary.known(FUNCTION_WORDS - {"by", "in"})]] = True

    def constraint(tokens: Tensor, log_probs: Tensor) -> None:
        log_probs[:, vocabulary.end].masked_fill_(dangling[tokens[:, -1]], -torch.inf)

    return constraint


def _no_echo(vocabulary: Vocabulary, device: torch.device) -> Constraint:
    """No pair of words comes twice, unless it ends as "and a" does."""
    spared = torch.tensor(vocabulary.known(FUNCTION_WORDS), dtype=torch.long, device=device)

    def constraint(tokens: Tensor, log_probs: Tensor) -> None:
        kept = log_probs[:, spared]
        no_repeated_phrase(tokens, log_probs)
        log_probs[:, spared] = kept

    return constraint


def _tidy(hypotheses: Sequence[Hypothesis], vocabulary: Vocabulary, max_words: int) -> list[Hypothesis]:
    """A caption that ran into the limit loses the clause that it could not finish."""
    links, function_words = set(vocabulary.known(_LINKS)), set(vocabulary.known(FUNCTION_WORDS))
    unique: dict[tuple[int, ...], Hypothesis] = {}
    for hypothesis in hypotheses:
        tokens = hypothesis.tokens
        if len(tokens) == max_words:
            tokens = tokens[
                : max((at for at, token in enumerate(tokens) if at and token in links), default=None)
            ]
            while len(tokens) > 1 and tokens[-1] in function_words:
                tokens = tokens[:-1]
        unique.setdefault(tokens, replace(hypothesis, tokens=tokens))
    return list(unique.values())
