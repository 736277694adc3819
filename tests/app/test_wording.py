from fake_library import PitchCaptioner, named

from act_app.wording import origin_of, summary_of
from act_core.library.record import Change
from act_core.library.skip_reasons import HAS_OTHER_TEXT


def test_a_results_origin_is_told_in_sentences(library):
    assert origin_of(named(library, "dog.wav")).endswith(
        "by the model pitch, as a sentence of up to 22 words, with a beam size of 3. "
        "Speech was not transcribed."
    )
    library.caption(PitchCaptioner(), again=True, speech=True, speech_model="whisper-tiny", translate=True)
    assert origin_of(named(library, "dog.wav")).endswith(
        "Speech was translated into English by whisper-tiny, with its language detected automatically."
    )


def test_a_previews_summary_counts_files_rather_than_fields():
    changes = [
        Change(1, "a.wav", "bext Description", "Theirs", "Ours", skipped=HAS_OTHER_TEXT),
        Change(1, "a.wav", "INFO ICMT", "Theirs", "Ours", skipped=HAS_OTHER_TEXT),
        Change(2, "b.wav", "INFO ICMT", None, "Ours"),
        Change(3, "c.wav", "file", skipped="it has no caption yet", is_error=True),
    ]
    assert summary_of(changes) == (
        "This will change 1 sound. 1 file already has a description, which was kept. "
        "1 sound will be skipped, as the list explains."
    )


def test_a_file_that_changes_is_not_counted_as_skipped_too():
    changes = [Change(1, "a.wav", "INFO ICMT", new="Rain"), Change(1, "a.wav", "iXML", skipped="damaged")]
    assert summary_of(changes) == "This will change 1 sound."
