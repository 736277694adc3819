import pytest
from fake_library import DOG, fill, named, record_tone
from PySide6.QtWidgets import QCheckBox, QComboBox

from act_app.window.library.dialog import Dialog


@pytest.fixture
def export_sidecars(library, window, until):
    """Exports SRT sidecars through the dialog, and gives the window's notice."""

    def export(*, include_unsure):
        window.export_actions.ask_to_export()
        dialog = window.findChild(Dialog)
        _, formats = dialog.findChildren(QComboBox)
        sidecars, unsure = dialog.findChildren(QCheckBox)
        formats.setCurrentIndex(formats.findData("srt"))
        sidecars.click()
        if include_unsure:
            unsure.click()
        dialog.confirm_button.click()
        until(lambda: window.notices.messages)
        return window.notices.messages[0]

    return export


@pytest.mark.parametrize("include_unsure", [False, True])
def test_a_guess_is_exported_only_if_its_box_is_ticked(export_sidecars, drive, include_unsure):
    export_sidecars(include_unsure=include_unsure)
    has_guess = "cat meows" in (drive / "pets/Café_Take01.srt").read_text()
    assert has_guess == include_unsure


def test_a_handmade_sidecar_is_kept_and_named(export_sidecars, drive):
    (drive / "dog.srt").write_text("Typed by hand")
    notice = export_sidecars(include_unsure=False)
    assert "dog.srt" in notice
    assert (drive / "dog.srt").read_text() == "Typed by hand"


def test_the_window_says_that_guesses_were_left_out(export_sidecars):
    assert "were left out" in export_sidecars(include_unsure=False)


def test_a_videos_export_starts_on_subtitles(library, drive, fake_model, open_window):
    fill(library, record_tone(drive / "film.mov", DOG))
    window = open_window()
    window.sounds.table.select_sound(named(library, "film.mov").id)
    window.export_actions.ask_to_export()
    _, formats = window.findChild(Dialog).findChildren(QComboBox)
    assert formats.currentData() == "srt"
