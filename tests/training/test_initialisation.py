import numpy as np
import pytest
import timm
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch.nn import functional

from act_core.models.vocabulary import Vocabulary
from act_core.ontology import audioset
from act_training.errors import TrainingError
from act_training.paper.features import spec_augment
from act_training.paper.initialisation import initialise_encoder
from act_training.paper.network import Network, NetworkConfig
from act_training.paper.word2vec import initialise_embedding
from act_training.schema import EncoderRecipe, SpecAugment

VIT = "google/vit-base-patch16-224"


def encoder_from(start, **shape):
    network = Network(
        NetworkConfig(encoder=EncoderRecipe(start=str(start), **shape), classes=tuple(audioset()))
    )
    initialise_encoder(network, torch.randn(2, 64, 500), print)
    return network.eval().encoder


@torch.no_grad()
def test_a_timm_deit_treats_a_mel_patch_as_a_grey_image_patch(tmp_path):
    deit = timm.create_model("deit_tiny_patch16_224", depth=2).eval()
    torch.save({"model": deit.state_dict()}, tmp_path / "deit.pth")
    encoder = encoder_from(tmp_path / "deit.pth", width=192, depth=2, heads=3)
    patch = torch.randn(16, 16)
    tokens = torch.randn(1, 9, 192)
    torch.testing.assert_close(
        encoder.stem.project(patch.flatten()), deit.patch_embed.proj(patch.expand(1, 3, 16, 16) / 3).flatten()
    )
    torch.testing.assert_close(encoder.attend(tokens), deit.norm(deit.blocks(tokens)), atol=1e-3, rtol=1e-3)
    with pytest.raises(TrainingError, match="smaller than the encoder"):
        encoder_from(tmp_path / "deit.pth", width=192, depth=3, heads=3)


@pytest.mark.slow
@pytest.mark.download
@torch.no_grad()
def test_googles_vit_is_converted_from_transformers_layout():
    try:
        theirs = load_file(hf_hub_download(VIT, "model.safetensors"))
    except OSError as error:
        pytest.skip(f"the model hub cannot be reached: {error}")
    encoder = encoder_from(VIT, width=768, depth=12, heads=12)
    tokens = torch.randn(1, 5, 768)

    def linear(name, x):
        return functional.linear(x, theirs[f"vit.{name}.weight"], theirs[f"vit.{name}.bias"])

    def layer_norm(name, x):
        return functional.layer_norm(x, [768], theirs[f"vit.{name}.weight"], theirs[f"vit.{name}.bias"])

    def attention(name, x):
        projections = [linear(f"{name}.attention.{part}", x) for part in ("query", "key", "value")]
        by_head = [projection.view(1, 5, 12, 64).transpose(1, 2) for projection in projections]
        mixed = functional.scaled_dot_product_attention(*by_head)
        return linear(f"{name}.output.dense", mixed.transpose(1, 2).flatten(2))

    # The network as transformers defines it, straight from its own weights' names.
    x = tokens
    for depth in range(12):
        layer = f"encoder.layer.{depth}"
        x = x + attention(f"{layer}.attention", layer_norm(f"{layer}.layernorm_before", x))
        hidden = linear(f"{layer}.intermediate.dense", layer_norm(f"{layer}.layernorm_after", x))
        x = x + linear(f"{layer}.output.dense", functional.gelu(hidden))
    torch.testing.assert_close(encoder.attend(tokens), layer_norm("layernorm", x), atol=1e-3, rtol=0)
    colours = theirs["vit.embeddings.patch_embeddings.projection.weight"]
    torch.testing.assert_close(encoder.stem.project.weight.view(768, 16, 16), colours.mean(1))


@pytest.mark.slow
def test_the_authors_checkpoint_starts_an_encoder(act_files):
    theirs = torch.load(act_files / "act.pth", weights_only=True)["model"]
    encoder = encoder_from(act_files / "act.pth", width=768, depth=12, heads=12)
    assert encoder.head.weight.equal(theirs["encoder.mlp_head.1.weight"])


def test_word2vec_puts_words_of_like_use_together():
    pytest.importorskip("gensim")
    texts = [f"{animal} {action}" for animal in ("dog", "cat") for action in ("sleeps softly", "eats meat")]
    texts += [
        f"{vehicle} {action}" for vehicle in ("car", "bus") for action in ("drives past", "brakes hard")
    ]
    vocabulary = Vocabulary.from_captions(texts)
    captions = texts * 300
    embedding = torch.nn.Embedding(len(vocabulary), 16)
    initialise_embedding(
        embedding, [vocabulary.encode(text.split()) for text in captions], vocabulary, seed=0
    )
    dog, cat, bus = embedding.weight[[vocabulary.ids[word] for word in ("dog", "cat", "bus")]]
    assert torch.cosine_similarity(dog, cat, 0) > 0.5 + torch.cosine_similarity(dog, bus, 0)


def test_spec_augment_masks_whole_stripes_within_the_papers_limits():
    masked = spec_augment(torch.ones(50, 64, 500), SpecAugment(), np.random.default_rng(0)) == 0
    frames = masked.all(1)
    bands = masked.all(2)
    assert masked.equal(frames[:, None] | bands[:, :, None])
    assert 64 < frames.sum(1).max() <= 128
    assert 8 < bands.sum(1).max() <= 16
