import numpy as np
import pytest
from fake_library import record_tone
from fake_tagger import CAT_HZ, RAIN_HZ, fake_captioner, tone
from gestures import drop, type_text

from act_app.window import download

pytestmark = pytest.mark.usefixtures("fake_model")


@pytest.fixture
def page(fake_model, library, open_window):
    """Its sounds were embedded by the window's model."""
    library.caption(fake_captioner(), again=True)
    return open_window().sounds


def listed(page):
    controller = page.window().controller
    return [record.name for record in controller.library.records.each(controller.ids)]


def is_similar_to(page, name):
    listing = page.window().controller.listing
    return page.search.similar_to.text().startswith(f"Similar to {name}") and not listing.task.busy


def search(page, query):
    page.search.focus_box()
    type_text(query)


def test_the_best_hit_is_selected_and_the_box_keeps_the_keys(page, until):
    search(page, "animal pets")
    until(lambda: listed(page) == ["Café_Take01.wav", "dog.wav"])
    assert page.inspector.record.name == "Café_Take01.wav"
    assert page.search.box.hasFocus()
    assert "folder: pets" in page.window().controller.listing.why(page.inspector.record)


def test_no_hits_say_what_to_loosen(page, until):
    search(page, "dog duration:>60")
    until(lambda: "Without duration:>60, it finds 1 sound." in page.inspector.no_match.text())


def test_a_dropped_file_is_searched_by_and_typing_ends_that(page, tmp_path, until):
    drop(page.search.box, record_tone(tmp_path / "drizzle.wav", RAIN_HZ))
    until(lambda: is_similar_to(page, "drizzle.wav"))
    assert listed(page)[0] == "storm.wav"
    assert "drizzle.wav" not in listed(page)
    assert page.window().controller.listing.why(page.inspector.record) == "100% similar"
    search(page, "dog")
    until(lambda: listed(page) == ["dog.wav"])
    assert not page.search.similar_to.isVisible()


def test_a_region_is_searched_by(page, until):
    until(lambda: page.inspector.plots.is_drawn)
    page.inspector.plots.mark(start_s=0.2)
    page.inspector.plots.mark(end_s=0.8)
    page.find_similar()
    until(lambda: is_similar_to(page, "dog.wav, 0:00.2"))
    assert listed(page)[0] == "dog.wav"


def test_a_sound_made_into_the_microphone_is_searched_by(page, sound_card, until):
    sound_card.room = np.concatenate([tone(CAT_HZ, 0.4, 44_100), np.zeros(3 * 44_100, np.float32)])
    page.search.microphone_button.click()
    until(lambda: is_similar_to(page, "the sound that you made"))
    assert listed(page)[0] == "Café_Take01.wav"


def test_a_search_offers_the_download(page, monkeypatch, until):
    fetched = []
    monkeypatch.setattr(download, "install_search_model", lambda name, progress: fetched.append(name))
    assert not page.search.download_button.isVisible()
    search(page, "scary")
    until(page.search.download_button.isVisible)
    page.search.download_button.click()
    until(lambda: fetched == ["minilm"])
