from pathlib import Path

import numpy as np

from act_core.meaning.head import MeaningHead
from act_core.meaning.sentences import normalised
from act_training.search.examples import Described
from act_training.search.fitting import fit_head

KINDS = [("dog barking", "ANMLDog"), ("heavy rain", "RAIN"), ("door slam", "DOORWood")]


def encode(texts):
    seeded = [np.random.default_rng(list(text.encode())).standard_normal(384, np.float32) for text in texts]
    return normalised(np.array(seeded))


def test_a_saved_head_matches_new_sounds_with_their_descriptions(tmp_path):
    random = np.random.default_rng(0)
    centres = random.standard_normal((len(KINDS), 256), np.float32)
    examples = [Described(Path("take.wav"), (kind,)) for kind in KINDS] * 40
    sketches = np.tile(centres, (40, 1)) + random.standard_normal((len(examples), 256), np.float32)
    fit_head(examples, sketches, encode, "hash").save(tmp_path / "head.safetensors")
    head = MeaningHead.load(tmp_path / "head.safetensors")
    sounds = head.of_sounds(centres + random.standard_normal(centres.shape, np.float32))
    fits = [sounds @ head.of_sentence(sentence) for sentence in encode([text for text, _ in KINDS])]
    assert np.argmax(fits, axis=1).tolist() == [0, 1, 2]
    assert not head.of_sentence(encode(["something else"])[0]).any()
