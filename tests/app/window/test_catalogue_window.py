from fake_library import RAIN, named, record_tone

from act_app.settings import Settings
from act_app.window.library.import_dialog import ImportDialog
from act_core.library.table_mapping import Use


def test_only_the_typed_fields_of_many_sounds_change_and_become_columns(library, page, window, qtbot):
    library.edits.edit(library.ids("dog"), fields={"title": "Nets"})
    page.table.selectAll()
    dialog = window.catalogue_actions.edit_fields()
    qtbot.keyClicks(dialog.boxes["rights"], "Closed")
    dialog.new_name.setText("Box & shelf")
    dialog.new_text.setText("7")
    dialog.accept()
    window.controller.editor.pending.flush()
    assert named(library, "dog.wav").fields == {"title": "Nets", "rights": "Closed", "Box & shelf": "7"}
    header, model = page.table.header, page.table.model()
    header.menu.aboutToShow.emit()
    next(action for action in header.menu.actions() if action.text() == "Box && shelf").trigger()
    header.arrange(window.settings.columns)
    assert not header.isSectionHidden(model.columnCount() - 1)
    assert model.index(2, model.columnCount() - 1).data() == "7"


def test_an_import_follows_the_chosen_map_and_a_check_lists_changes(library, page, window, until, drive):
    (table := drive / "tapes.csv").write_text("File,Access,Summary\ndog.wav,Closed,Rex barks\n")
    window.library_actions.import_corrections(str(table))
    until(lambda: window.findChild(ImportDialog))
    dialog = window.findChild(ImportDialog)
    dialog.choose("Summary", Use.CAPTION)
    until(dialog.confirm_button.isEnabled)
    dialog.accept()
    until(lambda: page.inspector.facts.rights.text() == "Rights: Closed")
    assert page.inspector.author.text() == "✎ By a person"
    record_tone(drive / "dog.wav", RAIN)
    check = window.catalogue_actions.check_fixity()
    check.accept()
    until(lambda: check.faults)
    assert check.summary.text() == "Checked 3 files: 2 intact, 1 audio changed."


def test_a_preview_says_which_sound_or_identifier_a_row_is_about(library, window, until, drive):
    library.edits.edit(library.ids("name:dog"), fields={"identifier": "MV/2"})
    (table := drive / "tapes.csv").write_text("Shelfmark,Access\nMV/2,Closed\nMV/9,Open\n")
    window.library_actions.import_corrections(str(table))
    until(lambda: window.findChild(ImportDialog))
    model = window.findChild(ImportDialog).model
    until(model.rowCount)
    assert [model.index(row, 0).data() for row in range(2)] == [f"dog.wav in {drive.name}", "MV/9"]


def test_an_offline_sound_shows_its_segments_and_can_be_located(library, page, window, until, drive):
    new = drive.rename(drive.with_name("new"))
    until(page.inspector.facts.locate_button.isVisible)
    assert page.inspector.plots.isVisible()
    window.catalogue_actions.locate(str(drive), str(new))
    until(lambda: page.inspector.record.path == str(new / "dog.wav"))


def test_a_new_library_is_shown_by_the_next_window(library, open_window, tmp_path):
    first = open_window()
    first.catalogue_actions.make_library(str(tmp_path / "gift.db"))
    assert first.must_reopen
    assert Settings.load().library == str(tmp_path / "gift.db")
    assert open_window().controller.total == 0
