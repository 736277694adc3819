"""Search for the best captions, given the decoder's memory."""

from collections.abc import Sequence

from act_core.captioning.beam_search import Hypothesis, Search, beam_search
from act_core.captioning.constraints import tag_constraints
from act_core.models.decoder import Memory
from act_core.models.vocabulary import Vocabulary
from act_core.models.writer import CaptionWriter
from act_core.options import Options
from act_core.timeline import FUNCTION_WORDS

CLAUSE_LINKS = frozenset([",", "and", "while", "as", "with", "then", "followed", "before"])


def write(
    writer: CaptionWriter, memory: Memory, options: Options, *, greedy_clips: int = 0
) -> list[list[Hypothesis]]:
    """Each clip's captions, best first. The last `greedy_clips` get one each, from a single beam.

    Behind the paper's bridge the search is free, as its authors' was.
    """
    is_free = writer.config.bridge == "paper"
    vocabulary = writer.vocabulary
    search = Search(
        start=vocabulary.start_of(options.style),
        end=vocabulary.end,
        max_words=options.max_words,
        constraints=() if is_free else tag_constraints(vocabulary, memory.tokens.device),
    )
    widths = [options.beam_size] * (len(memory.tokens) - greedy_clips) + [1] * greedy_clips
    clips = beam_search(writer.decoder.start(memory), search, widths, memory.tokens.device)
    if is_free:
        return clips
    return [_finished(hypotheses, vocabulary, search.max_words) for hypotheses in clips]


def _finished(hypotheses: Sequence[Hypothesis], vocabulary: Vocabulary, max_words: int) -> list[Hypothesis]:
    """A caption that ran into the word limit loses its unfinished clause. Duplicates are dropped."""
    unique: dict[tuple[int, ...], Hypothesis] = {}
    for hypothesis in hypotheses:
        tokens = hypothesis.tokens
        if len(tokens) == max_words:
            tokens = _without_last_clause(tokens, vocabulary)
        unique.setdefault(tokens, Hypothesis(tokens, hypothesis.score))
    return list(unique.values())


def _without_last_clause(tokens: tuple[int, ...], vocabulary: Vocabulary) -> tuple[int, ...]:
    words = [vocabulary.words[token] for token in tokens]
    end = max((at for at in range(1, len(words)) if words[at] in CLAUSE_LINKS), default=len(words))
    while end > 1 and words[end - 1] in FUNCTION_WORDS | CLAUSE_LINKS:
        end -= 1
    return tokens[:end]
