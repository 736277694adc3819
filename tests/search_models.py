"""The models that search uses, for tests: MiniLM from the model hub, and a small random CLAP."""

import json
import shutil

import pytest
from whisper_cache import CACHE, _fetching

from act_core.meaning.models import MINILM_REVISION, has_search_model, install_search_model


def install_minilm(home):
    """It is fetched and prepared once, and then copied from the cache."""
    cache = CACHE / "minilm" / MINILM_REVISION
    with _fetching(), pytest.MonkeyPatch.context() as patch:
        patch.setenv("ACT_CAPTIONER_HOME", str(cache))
        if not has_search_model("minilm"):
            install_search_model("minilm")
    shutil.copytree(cache / "search", home / "search", dirs_exist_ok=True)


def save_random_clap(folder):
    """In the hub's layout. It runs, and knows nothing."""
    import torch
    from tokenizers.pre_tokenizers import ByteLevel
    from transformers import ClapConfig, ClapFeatureExtractor, ClapModel

    tokens = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet())]
    text = {"vocab_size": len(tokens), "hidden_size": 16, "intermediate_size": 16}
    audio = {"hidden_size": 64, "patch_embeds_hidden_size": 8, "depths": [1] * 4}
    config = ClapConfig(
        text_config=text | {"num_hidden_layers": 1, "num_attention_heads": 1},
        audio_config=audio | {"num_attention_heads": [1] * 4},
        projection_dim=8,
    )
    with torch.random.fork_rng():
        torch.manual_seed(0)
        ClapModel(config).save_pretrained(folder)
    ClapFeatureExtractor(truncation="rand_trunc").save_pretrained(folder)
    (folder / "vocab.json").write_text(json.dumps({token: at for at, token in enumerate(tokens)}))
    (folder / "merges.txt").write_text("#version: 0.2\n")
    return folder
