import pytest
import torch

from act_core.captioning.beam_search import Search, beam_search
from act_core.models.config import DecoderConfig
from act_core.models.decoder import Decoder, Memory

START, END = 3, 1


def plain_search(decoder, memory, search, width):
    """One clip and one beam at a time, with the whole caption read afresh for each word."""
    beams = [(0.0, [START])]
    for _ in range(search.max_words):
        candidates = []
        for score, tokens in beams:
            if tokens[-1] == END:
                candidates.append((score, tokens))
                continue
            log_probs = decoder(torch.tensor([tokens]), memory)[0][0, -1].log_softmax(-1)
            candidates += [(score + gain, [*tokens, word]) for word, gain in enumerate(log_probs.tolist())]
        beams = sorted(candidates, reverse=True)[:width]
    ranked = [(score / (len(tokens) - 1) ** search.length_penalty, tokens[1:]) for score, tokens in beams]
    return [(tuple(t for t in tokens if t != END), score) for score, tokens in sorted(ranked, reverse=True)]


@pytest.mark.parametrize(
    ("widths", "length_penalty"),
    [([1] * 4, 1), ([3] * 4, 0), ([3] * 4, 1), ([5] * 4, 0.6), ([12] * 4, 1), ([3, 1, 5, 1], 0.6)],
)
@torch.inference_mode()
def test_the_cached_batched_search_equals_a_plain_one(widths, length_penalty):
    torch.manual_seed(1)
    decoder = Decoder(DecoderConfig(bridge="paper", width=16, depth=2, heads=2, feed_forward=32), 9).eval()
    decoder.output.weight *= 3
    lengths, tokens = [2, 7, 4, 1], 4 * torch.randn(4, 7, 16)
    present = torch.arange(7) < torch.tensor(lengths)[:, None]
    search = Search(START, END, max_words=7, length_penalty=length_penalty)

    found = beam_search(decoder.start(Memory(tokens, present)), search, widths, tokens.device)

    for clip, length in enumerate(lengths):
        alone = Memory(tokens[None, clip, :length], present[None, clip, :length])
        expected_tokens, expected_scores = zip(
            *plain_search(decoder, alone, search, widths[clip]), strict=True
        )
        assert tuple(best.tokens for best in found[clip]) == expected_tokens
        assert [best.score for best in found[clip]] == pytest.approx(expected_scores, abs=1e-4)
    if max(widths) > 1:
        lengths_found = {len(best.tokens) for clip in found for best in clip}
        assert len(lengths_found) > 1, "the comparison needs some captions that end early"
