"""The constraints on a tag bridge's beam search. Each is a small filter on the next word's probabilities."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from act_core.captioning.beam_search import Constraint, no_repeated_phrase
from act_core.models.bridges import Sound
from act_core.models.vocabulary import Vocabulary
from act_core.models.writer import NAMES, CaptionWriter
from act_core.options import Options
from act_core.timeline import FUNCTION_WORDS

SOUNDS_TO_NAME = {"sentence": 3, "label": 2}
OMISSION_PENALTY = 8.0  # in log-probability, for each sound left out; rambling on costs more
ORDER_WORDS = frozenset(["then", "followed", "before"])


def tag_constraints(
    writer: CaptionWriter, clips: Sequence[Sequence[Sound]], options: Options
) -> tuple[Constraint, ...]:
    device = writer.decoder.positions.device
    return (
        _only_supported_words(writer, clips, options),
        _penalise_omissions(writer, clips, options),
        _no_dangling_end(writer.vocabulary, device),
        _no_repeated_pair(writer.vocabulary, device),
    )


def _only_supported_words(
    writer: CaptionWriter, clips: Sequence[Sequence[Sound]], options: Options
) -> Constraint:
    """Allow only words that one of the clip's sounds supports, and words of order only if they have times."""
    vocabulary = writer.vocabulary
    rows = []
    for sounds in clips:
        allowed = writer.lexicon_of(sound.class_id for sound in sounds).amax(0) > 0
        if not any(sound.span for sound in sounds):
            allowed[vocabulary.known(ORDER_WORDS)] = False
        allowed[vocabulary.end] = True
        rows.append(allowed)
    banned = ~torch.stack(rows).repeat_interleave(options.beam_size, dim=0)

    def constraint(tokens: Tensor, log_probs: Tensor) -> None:
        log_probs.masked_fill_(banned, -torch.inf)

    return constraint


def _penalise_omissions(
    writer: CaptionWriter, clips: Sequence[Sequence[Sound]], options: Options
) -> Constraint:
    """Penalise ending before the strongest sounds are named, since a shorter caption is always likelier."""
    count = SOUNDS_TO_NAME[options.style]
    lexicons = [writer.lexicon_of(sound.class_id for sound in sounds[:count]) for sounds in clips]
    padded = pad_sequence(lexicons, batch_first=True, padding_value=NAMES)
    word_names_sound = (padded == NAMES).repeat_interleave(options.beam_size, dim=0)  # [rows, sounds, words]

    def constraint(tokens: Tensor, log_probs: Tensor) -> None:
        tokens_by_sound = tokens[:, None].expand(-1, word_names_sound.shape[1], -1)
        is_named = word_names_sound.gather(2, tokens_by_sound).any(2)
        log_probs[:, writer.vocabulary.end] -= OMISSION_PENALTY * (~is_named).sum(1)

    return constraint


def _no_dangling_end(vocabulary: Vocabulary, device: torch.device) -> Constraint:
    """A caption is not empty, and does not end on "and" or "a". It may end on "pass by"."""
    is_dangling = torch.zeros(len(vocabulary), dtype=torch.bool, device=device)
    is_dangling[[*vocabulary.starts, *vocabulary.known(FUNCTION_WORDS - {"by", "in"})]] = True

    def constraint(tokens: Tensor, log_probs: Tensor) -> None:
        log_probs[:, vocabulary.end].masked_fill_(is_dangling[tokens[:, -1]], -torch.inf)

    return constraint


def _no_repeated_pair(vocabulary: Vocabulary, device: torch.device) -> Constraint:
    """No pair of words comes twice, unless its second is a function word, as in "and a"."""
    exempt = torch.tensor(vocabulary.known(FUNCTION_WORDS), dtype=torch.long, device=device)

    def constraint(tokens: Tensor, log_probs: Tensor) -> None:
        exempt_log_probs = log_probs[:, exempt]
        no_repeated_phrase(tokens, log_probs)
        log_probs[:, exempt] = exempt_log_probs

    return constraint
