"""With a small random model, so these test the joins and not the quality."""

import numpy as np
import pytest
from fake_library import CAT, fill, named, record_tone
from search_models import save_random_clap

from act_core.formats.ucs_words import all_categories
from act_core.meaning.clap import Clap
from act_core.meaning.models import has_search_model, install_search_model

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return save_random_clap(tmp_path_factory.mktemp("clap"))


@pytest.fixture
def heard(source, library):
    install_search_model("clap", source)
    assert library.finder.listen_with_clap() == []
    return library


def vector_of(library, name):
    query = "SELECT vector FROM clap_embeddings WHERE sound = ?"
    return np.frombuffer(library.database.value(query, named(library, name).id), "<f2").astype(np.float32)


def test_its_ranking_is_joined_to_that_of_the_words(heard, monkeypatch):
    monkeypatch.setattr(Clap, "embed_texts", lambda *_: vector_of(heard, "storm.wav")[None])
    hits = list(heard.hits("barks"))
    assert [hit.record.name for hit in hits[:2]] == ["dog.wav", "storm.wav"]
    assert hits[1].reasons == ("sounds like it",)
    assert [hit.record.name for hit in heard.hits("barks duration:<2")] == ["dog.wav"]


def test_it_ranks_every_category(heard):
    ranking = heard.finder.clap_categories(named(heard, "dog.wav").id)
    assert sorted(ranking) == sorted(category.cat_id for category in all_categories())


def test_a_sound_is_heard_again_only_when_its_audio_changes(heard, drive):
    before = vector_of(heard, "dog.wav")
    heard.finder.listen_with_clap(lambda *_: pytest.fail("it heard a sound twice"))
    fill(heard, record_tone(drive / "dog.wav", CAT, 2))
    assert not np.array_equal(vector_of(heard, "dog.wav"), before)


def test_it_is_installed_and_removed_at_the_command_line(cli, source):
    assert cli("models", "get", "clap", "--from", source)[0] == 0
    assert "clap " in cli("models", "list")[1]
    assert cli("models", "remove", "clap")[0] == 0
    assert not has_search_model("clap")


def test_another_folder_is_refused(cli, tmp_path):
    status, _, errors = cli("models", "get", "clap", "--from", tmp_path)
    assert status == 1
    assert "not a CLAP model" in errors
    assert not has_search_model("clap")
