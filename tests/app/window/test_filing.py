from dataclasses import replace

import pytest
from fake_library import DOG, named, record_tone
from gestures import LEFT, cells, press
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLineEdit

from act_app.settings import Settings
from act_app.window.library.category_picker import CategoryPicker
from act_app.window.library.dialog import Dialog
from act_app.window.library.edit_many import APPEND, REPLACE_TAGS, EditManyDialog
from act_app.window.sounds.columns import Column, whereabouts


def branch(page, label):
    return next((item for item in page.sidebar.items if item.branch.label == label), None)


def browse(page, until, label):
    until(lambda: branch(page, label))
    page.sidebar.setCurrentItem(branch(page, label))


def test_many_sounds_are_filed_by_typing_in_the_picker(page, window):
    page.table.selectAll()
    press(Qt.Key.Key_C)
    picker = window.findChild(CategoryPicker)
    QTest.keyClicks(picker.box, "shotg")
    QTest.keyClick(picker.box, Qt.Key.Key_Return)
    assert cells(page, Column.CATEGORY) == ["GUNShotg"] * 3


def test_a_digit_in_the_picker_takes_that_suggestion(page, window, library):
    second = named(library, "dog.wav").suggestion.categories[1]
    press(Qt.Key.Key_C)
    QTest.keyClick(window.findChild(CategoryPicker).box, Qt.Key.Key_2)
    assert named(library, "dog.wav").chosen_category == second


def test_the_inspector_gives_the_evidence_and_files_on_a_key(page):
    reason = page.inspector.review.category.reason
    assert reason.text() == "Animals: Dog, from the name and the audio"
    press(Qt.Key.Key_1, Qt.KeyboardModifier.AltModifier)
    assert reason.text() == "Animals: Dog, from your choice"


def test_the_tree_lists_a_categorys_sounds(page, until):
    browse(page, until, "Animals")
    until(lambda: cells(page, Column.FILE) == ["dog.wav", "Café_Take01.wav"])


def test_a_star_makes_a_favourite(page, until):
    star = page.table.visualRect(page.table.model().index(2, Column.FAVOURITE)).center()
    QTest.mouseClick(page.table.viewport(), LEFT, pos=star)
    browse(page, until, "Favourites")
    until(lambda: cells(page, Column.FILE) == ["storm.wav"])


def test_a_sound_goes_into_a_new_collection_and_out_again(page, window, until):
    press(Qt.Key.Key_B)
    dialog = window.findChild(Dialog)
    dialog.findChild(QComboBox).setEditText("<b>Scene 4")
    dialog.accept()
    browse(page, until, "<b>Scene 4")
    until(lambda: cells(page, Column.FILE) == ["dog.wav"])
    window.filing_actions.remove_from_collection()
    until(lambda: not cells(page, Column.FILE))


def test_a_search_is_saved(page, window, until):
    window.controller.show(query="duration:>20")
    window.filing_actions.ask_to_save_search()
    window.findChild(Dialog).accept()
    window.controller.show(query="")
    browse(page, until, "duration:>20")
    until(lambda: cells(page, Column.FILE) == ["storm.wav"])


def test_a_chosen_column_is_shown_and_remembered(page, open_window):
    next(action for action in page.table.header.menu.actions() if action.text() == "Rate").trigger()
    assert cells(page, Column.RATE) == ["8 kHz"] * 3
    assert not open_window().sounds.table.isColumnHidden(Column.RATE)


@pytest.mark.parametrize("layout", ["", "nonsense:x key:-5 rate:99999999999"])
def test_the_file_column_outlasts_any_setting(page, layout):
    page.table.header.arrange(layout)
    assert not page.table.isColumnHidden(Column.FILE)


def test_state_gives_way_to_names_in_a_narrow_window(page, window, until):
    window.resize(1_600, 800)
    until(lambda: not page.table.isColumnHidden(Column.STATE))
    window.resize(960, 470)
    until(lambda: page.table.isColumnHidden(Column.STATE) and page.sidebar.isHidden())
    until(lambda: page.table.header.length() <= page.table.viewport().width())


@pytest.mark.parametrize(
    ("path", "shown"), [("/sfx/steps/dog/3.wav", "steps/dog"), ("/sfx/dog/paw.wav", "dog"), ("/3.wav", "")]
)
def test_a_name_that_is_only_a_number_gets_two_folders(library, path, shown):
    assert whereabouts(replace(named(library, "dog.wav"), path=path)) == shown


def test_the_selected_sound_stays_in_view_when_a_search_is_cleared(window, page, library, until, tmp_path):
    library.add(*(record_tone(tmp_path / "more" / f"{number}.wav", DOG, 0.1) for number in range(30)))
    library.add(record_tone(tmp_path / "last.wav", DOG, 0.1))
    table = page.table
    for query, count in (("name:last", 1), ("", 34)):
        window.controller.show(query=query)
        until(lambda count=count: table.model().rowCount() == count)
    assert table.viewport().rect().contains(table.visualRect(table.currentIndex()).center())


def test_captions_are_appended_to_and_all_tags_replaced(page, window, library):
    window.library_actions.edit_many()
    dialog = window.findChild(EditManyDialog)
    dialog.caption_mode.setCurrentText(APPEND)
    dialog.caption.setText("indoors")
    dialog.tags_mode.setCurrentText(REPLACE_TAGS)
    dialog.tags.setText("Rex")
    dialog.accept()
    assert named(library, "dog.wav").caption == "A dog barks indoors"
    assert named(library, "dog.wav").tags == ("Rex",)


def test_the_creator_is_remembered(page, window):
    window.export_actions.name()
    dialog = window.findChild(Dialog)
    dialog.findChildren(QLineEdit)[0].setText("AB")
    dialog.reject()
    assert Settings.load().ucs_creator == "AB"
