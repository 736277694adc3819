import torch

from act_core.captioning.beam_search import Search, beam_search
from act_core.models.decoder import Memory
from act_training.paper.baselines import RnnDecoder
from act_training.schema import DecoderRecipe


@torch.inference_mode()
def test_a_clip_gets_the_same_captions_alone_and_among_others_that_end_sooner():
    torch.manual_seed(1)
    decoder = RnnDecoder(DecoderRecipe(width=16, depth=2, heads=2, feed_forward=1), 6).eval()
    decoder.output[2].weight *= 5
    decoder.output[2].bias[1] += 1  # the end
    tokens = 20 * torch.randn(12, 1, 16)

    def search(clips):
        memory = Memory(clips, torch.ones(len(clips), 1, dtype=torch.bool))
        found = beam_search(decoder.start(memory), Search(0, 1, max_words=9), [2] * len(clips), clips.device)
        return [[one.tokens for one in clip] for clip in found]

    together = search(tokens)
    assert together == [search(clip[None])[0] for clip in tokens]
    assert len({max(map(len, clip)) for clip in together}) > 1, "some clips must end before others"
