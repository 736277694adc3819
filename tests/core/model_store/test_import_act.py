import os
import pickle

import numpy as np
import pytest
import soundfile
import torch

from act_core import ModelError
from act_core.captioning.beam_search import Search, beam_search
from act_core.model_store.folder import load_model
from act_core.model_store.import_act import convert_act
from act_core.model_store.presets import PRESETS


class RunsCode:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


@torch.inference_mode()
def test_an_imported_checkpoint_matches_its_authors_code(cli, shared, act_files, home):
    status, out, _ = cli(
        "models",
        "import-act",
        act_files / "act.pth",
        "--vocabulary",
        act_files / "words_list.p",
        "--name",
        "paper",
    )
    assert status == 0
    assert "Test caption for" in out
    model = load_model(home / "models" / "paper")
    expected = np.load(shared / "act-reference/expected_m_seed0.npz")
    assert model.config == PRESETS["ACT_m"]

    wave = model.tagger.pad(soundfile.read(act_files / "clip.wav", dtype="float32")[0])
    log_mel = model.tagger.front_end(torch.from_numpy(wave)[None])
    np.testing.assert_allclose(log_mel[0].T, expected["log_mel"], atol=0.01, rtol=0)
    logits = model.tagger(log_mel).logits
    np.testing.assert_allclose(logits[0], expected["tag_logits"], atol=1e-3, rtol=0)
    memory, decoder = model.writer.bridge(logits), model.writer.decoder
    forced = decoder(torch.from_numpy(expected["forced_tokens"]).long()[None], memory)[0][0]
    np.testing.assert_allclose(forced.log_softmax(-1), expected["forced_log_probs"], atol=1e-3, rtol=0)

    words = model.writer.vocabulary
    greedy = [token for token in expected["greedy_tokens"].tolist() if token != words.start]
    search = Search(words.start, words.end, max_words=12)
    [[best]] = beam_search(decoder.start(memory), search, [1], logits.device)
    assert list(best.tokens) == greedy
    _, out, _ = cli(
        "caption", act_files / "clip.wav", "--model", "paper", "--beam-size", 1, "--max-words", 12
    )
    assert words.text(greedy) in out
    assert cli("models", "remove", "paper")[0] == 0


@pytest.fixture
def stub(tmp_path):
    """Enough of a checkpoint to have its vocabulary checked."""
    torch.save({"model": {"word_emb.weight": torch.zeros(5, 512)}}, tmp_path / "act.pth")
    return tmp_path / "act.pth"


def test_a_vocabulary_of_another_size_is_refused(stub, tmp_path):
    (tmp_path / "words.p").write_bytes(pickle.dumps(["<sos>", "dog", "<eos>"]))
    with pytest.raises(ModelError, match=r"words\.p: .* has 3 words, .* trained with 5"):
        convert_act(stub, tmp_path / "words.p")


def test_a_vocabulary_is_rebuilt_from_the_tables_in_order_of_appearance(tmp_path):
    from act_core.model_store.import_act import _read_vocabulary

    (tmp_path / "train.csv").write_text('file_name,caption\na.wav,"A dog, a cat."\n')
    (tmp_path / "val.csv").write_text("file_name,caption_1,caption_2\nb.wav,A cow,A hen\n")
    assert _read_vocabulary(tmp_path, 5).words == ("<sos>", "a", "dog", "cat", "<eos>")
    assert _read_vocabulary(tmp_path, 7).words[5:] == ("cow", "hen")


def test_a_cut_off_checkpoint_is_refused(stub):
    os.truncate(stub, 2_000)
    with pytest.raises(ModelError, match=r"act\.pth: it is cut off"):
        convert_act(stub, stub)


def test_a_pickle_that_would_run_code_is_refused_unrun(stub, tmp_path):
    torch.save({"model": RunsCode(tmp_path / "ran")}, tmp_path / "bad.pth")
    (tmp_path / "bad.p").write_bytes(pickle.dumps([RunsCode(tmp_path / "ran")]))
    for checkpoint in (stub, tmp_path / "bad.pth"):
        with pytest.raises(ModelError, match=r"bad\.p.*would run code"):
            convert_act(checkpoint, tmp_path / "bad.p")
    assert not (tmp_path / "ran").exists()
