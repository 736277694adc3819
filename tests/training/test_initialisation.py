import numpy as np
import pytest
import timm
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from act_core.models.vocabulary import Vocabulary
from act_core.ontology import audioset
from act_training.errors import TrainingError
from act_training.paper.features import spec_augment
from act_training.paper.initialisation import start_encoder
from act_training.paper.network import Design, Network
from act_training.paper.word2vec import start_embedding
from act_training.schema import EncoderRecipe, SpecAugment

VIT = "google/vit-base-patch16-224"


def started(start, **shape):
    network = Network(Design(encoder=EncoderRecipe(start=str(start), **shape), classes=tuple(audioset())))
    start_encoder(network, torch.randn(2, 64, 500), print)
    return network.eval().encoder


@torch.no_grad()
def test_a_timm_deit_hears_a_patch_as_it_saw_a_grey_one(tmp_path):
    deit = timm.create_model("deit_tiny_patch16_224", depth=2).eval()
    torch.save({"model": deit.state_dict()}, tmp_path / "deit.pth")
    encoder = started(tmp_path / "deit.pth", width=192, depth=2, heads=3)
    patch = torch.randn(16, 16)
    tokens = torch.randn(1, 9, 192)
    torch.testing.assert_close(
        encoder.stem.project(patch.flatten()), deit.patch_embed.proj(patch.expand(1, 3, 16, 16) / 3).flatten()
    )
    torch.testing.assert_close(encoder.attend(tokens), deit.norm(deit.blocks(tokens)), atol=1e-3, rtol=1e-3)
    with pytest.raises(TrainingError, match="smaller than the encoder"):
        started(tmp_path / "deit.pth", width=192, depth=3, heads=3)


@torch.no_grad()
def test_googles_vit_is_converted_from_transformers_layout():
    try:
        theirs = load_file(hf_hub_download(VIT, "model.safetensors"))
    except OSError as error:
        pytest.skip(f"the model hub cannot be reached: {error}")
    encoder, tokens = started(VIT, width=768, depth=12, heads=12), torch.randn(1, 5, 768)

    def apply(function, name, x, *shape):
        return function(x, *shape, theirs[f"vit.{name}.weight"], theirs[f"vit.{name}.bias"])

    # The network as transformers defines it, straight from its own weights' names.
    x, nn = tokens, torch.nn.functional
    for layer in (f"encoder.layer.{n}" for n in range(12)):
        normed = apply(nn.layer_norm, f"{layer}.layernorm_before", x, [768])
        parts = (
            apply(nn.linear, f"{layer}.attention.attention.{part}", normed)
            for part in ("query", "key", "value")
        )
        mixed = nn.scaled_dot_product_attention(*(part.view(1, 5, 12, 64).transpose(1, 2) for part in parts))
        x = x + apply(nn.linear, f"{layer}.attention.output.dense", mixed.transpose(1, 2).flatten(2))
        hidden = apply(
            nn.linear,
            f"{layer}.intermediate.dense",
            apply(nn.layer_norm, f"{layer}.layernorm_after", x, [768]),
        )
        x = x + apply(nn.linear, f"{layer}.output.dense", nn.gelu(hidden))
    torch.testing.assert_close(
        encoder.attend(tokens), apply(nn.layer_norm, "layernorm", x, [768]), atol=1e-3, rtol=0
    )
    colours = theirs["vit.embeddings.patch_embeddings.projection.weight"]
    torch.testing.assert_close(encoder.stem.project.weight.view(768, 16, 16), colours.mean(1))


def test_the_authors_checkpoint_starts_an_encoder(act_files):
    theirs = torch.load(act_files / "act.pth", weights_only=True)["model"]
    assert started(act_files / "act.pth", width=768, depth=12, heads=12).head.weight.equal(
        theirs["encoder.mlp_head.1.weight"]
    )


def test_word2vec_puts_words_of_like_use_together():
    texts = [
        f"{who} {verb} {how}"
        for who in ("dog", "cat")
        for verb, how in (("sleeps", "softly"), ("eats", "meat"))
    ]
    texts += [
        f"{who} {verb} {how}"
        for who in ("car", "bus")
        for verb, how in (("drives", "past"), ("brakes", "hard"))
    ]
    vocabulary, captions = Vocabulary.from_captions(texts), texts * 300
    embedding = torch.nn.Embedding(len(vocabulary), 16)
    start_embedding(embedding, [vocabulary.encode(text.split()) for text in captions], vocabulary, seed=0)
    dog, cat, bus = embedding.weight[[vocabulary.ids[word] for word in ("dog", "cat", "bus")]]
    assert torch.cosine_similarity(dog, cat, 0) > 0.5 + torch.cosine_similarity(dog, bus, 0)


def test_spec_augment_masks_whole_stripes_within_the_papers_limits():
    masked = spec_augment(torch.ones(50, 64, 500), SpecAugment(), np.random.default_rng(0)) == 0
    frames, bands = masked.all(1), masked.all(2)
    assert masked.equal(frames[:, None] | bands[:, :, None])
    assert 64 < frames.sum(1).max() <= 128
    assert 8 < bands.sum(1).max() <= 16
