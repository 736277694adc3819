from act_app.settings import Settings


def test_listening_shows_a_spectrogram_tags_and_captions(window, until, sound_card, siren):
    sound_card.room, live = siren, window.live
    window.turn_to(live)
    until(lambda: live.microphones.count() == 2)
    live.microphones.setCurrentIndex(1)
    live.microphones.activated.emit(1)
    live.start_button.click()
    until(lambda: "siren" in live.caption.text() and live.spectrogram.decibels.max() > -30)
    assert "siren" in live.history.item(0).text()
    assert "Siren" in [tag.label for tag in live.tag_bars.tags]
    live.start_button.click()
    until(lambda: live.caption.text() == "Not listening")
    assert Settings.load().microphone == "USB <mic>"


def test_a_microphone_plugged_in_later_is_found(window, until, sound_card):
    sound_card.plugged_in = False
    window.turn_to(window.live)
    until(lambda: "No microphone" in window.live.problem.text())
    sound_card.plugged_in = True
    window.live.scan()
    until(lambda: window.live.microphones.count() == 2)
    assert window.live.problem.text() == ""
