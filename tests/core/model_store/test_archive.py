import json
import zipfile

import pytest
from fake_tagger import fake_model_folder

from act_core import ModelError
from act_core.model_store.archive import export_model, import_model


@pytest.fixture
def exported(tmp_path):
    path = tmp_path / "pitch.zip"
    export_model(str(fake_model_folder()), path)
    return path


def test_an_exported_model_takes_its_borrowed_decoder_along(exported):
    folder = import_model(exported, "Pitch")
    assert json.loads((folder / "config.json").read_bytes())["decoder"] is not None


def test_an_import_cannot_take_a_name_that_windows_reserves(exported, home):
    with pytest.raises(ModelError, match="Windows"):
        import_model(exported, "CON")
    assert list(home.iterdir()) == []


def test_an_archive_without_a_model_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "notes.zip", "w") as archive:
        archive.writestr("notes.txt", "")
    with pytest.raises(ModelError, match="holds no model"):
        import_model(tmp_path / "notes.zip", "Notes")
