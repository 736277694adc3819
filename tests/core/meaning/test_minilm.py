"""Search by meaning, with the real sentence encoder and the shipped head."""

import shutil

import pytest
from fake_library import CAT, fill, record_tone
from search_models import install_minilm

from act_core import Library, ModelError
from act_core.meaning.head import builtin_head
from act_core.meaning.models import has_search_model, install_search_model
from act_resources import SAMPLES


@pytest.fixture(scope="module")
def minilm_home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("minilm")
    install_minilm(folder)
    return folder


@pytest.fixture
def minilm(minilm_home, monkeypatch):
    monkeypatch.setenv("ACT_CAPTIONER_HOME", str(minilm_home))


@pytest.fixture(scope="module")
def unnamed(tmp_path_factory, captioner):
    """The samples under numbers, with captions and tags that say nothing, so that only the audio can."""
    folder = tmp_path_factory.mktemp("unnamed")
    for number, name in enumerate(("birds", "guitar", "knocking", "siren")):
        shutil.copy(SAMPLES / f"{name}.ogg", folder / f"{number}.ogg")
    with Library(folder / "library.db") as library:
        library.add(folder)
        library.caption(captioner)
        library.edits.edit(library.ids(), caption="Take", tags=[])
        yield library


def test_the_head_belongs_to_the_built_in_encoder(captioner):
    assert builtin_head().encoder_hash == captioner.pipeline.taggers.encoder_hash


@pytest.mark.download
@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("songbirds at dawn", "0.ogg"),
        ("strumming", "1.ogg"),
        ("someone at the door", "2.ogg"),
        ("police siren", "3.ogg"),
    ],
)
def test_a_description_finds_a_sound_by_its_audio(minilm, unnamed, query, name):
    hit = next(unnamed.hits(query))
    assert hit.record.name == name
    assert hit.reasons[-1].endswith("like it")


@pytest.mark.download
@pytest.mark.parametrize("query", ["quarterly tax invoice", "xyzzy", "4711"])
def test_words_that_describe_no_sound_find_nothing(minilm, unnamed, query):
    assert unnamed.ids(query, order="relevance") == []


@pytest.mark.download
def test_a_word_finds_the_names_that_mean_the_same(minilm, tmp_path):
    with Library(tmp_path / "library.db") as library:
        fill(library, record_tone(tmp_path / "creepy.wav", CAT), record_tone(tmp_path / "scarf.wav", CAT))
        assert [hit.reasons for hit in library.hits("scary")] == [("name: creepy",)]


@pytest.mark.download
def test_a_damaged_model_is_named_and_words_still_work(home, library, cli):
    install_minilm(home)
    (home / "search/minilm/model_quantized.onnx").write_bytes(b"cut off")
    _, output, errors = cli("search", "dog", "--order", "relevance")
    assert "dog.wav" in output
    assert "minilm: damaged model" in errors


def test_files_that_fail_their_checksum_are_not_installed(tmp_path):
    (tmp_path / "onnx").mkdir()
    (tmp_path / "onnx/model_quantized.onnx").write_bytes(b"another model")
    with pytest.raises(ModelError, match="does not match its checksum"):
        install_search_model("minilm", tmp_path)
    assert not has_search_model("minilm")
