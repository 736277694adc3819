import hashlib
from dataclasses import replace

import pytest
from speaker_model import makers_weights
from stand_in_release import makers_file

from act_core.model_store import import_efficientat, import_speakers
from act_core.model_store.import_speakers import RESEMBLYZER
from act_core.model_store.speakers import has_speaker_model, speaker_model_file
from act_resources import SAMPLES


def test_the_download_is_pinned_to_the_makers_weights():
    data = makers_weights().read_bytes()
    assert (len(data), hashlib.sha256(data).hexdigest()) == (RESEMBLYZER.size, RESEMBLYZER.sha256)


def test_it_is_downloaded_listed_and_removed(cli, release, monkeypatch):
    release.body = makers_weights().read_bytes()
    monkeypatch.setattr(import_speakers, "RESEMBLYZER", replace(RESEMBLYZER, url=import_efficientat.MN10.url))
    assert cli("models", "get", "speakers")[0] == 0
    assert "Who speaks" in cli("models", "list")[1]
    cli("models", "remove", "speakers")
    assert not has_speaker_model()


@pytest.mark.parametrize("content", [lambda: b"", lambda: makers_weights().read_bytes()[:9_000], makers_file])
def test_another_file_is_refused_by_name(cli, tmp_path, content):
    (tmp_path / "other.pt").write_bytes(content())
    status, _, errors = cli("models", "get", "speakers", "--from", tmp_path / "other.pt")
    assert status == 1
    assert "other.pt: this is not Resemblyzer's speaker encoder" in errors
    assert not has_speaker_model()


def test_a_damaged_model_says_how_to_mend_it():
    import_speakers.install_speaker_model(makers_weights())
    speaker_model_file().write_bytes(b"junk")
    with pytest.raises(import_speakers.ModelError, match="models get speakers"):
        import_speakers.load_speaker_model()


def test_asking_for_speakers_without_the_model_says_how_to_get_it(cli):
    status, _, errors = cli("caption", SAMPLES / "siren.ogg", "--speaker-count", 2)
    assert status == 1
    assert "models get speakers" in errors
