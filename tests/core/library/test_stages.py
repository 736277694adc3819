import shutil

import pytest
from fake_library import CAT, DOG, PitchCaptioner, fill, named, record_tone, whisper_folder

from act_core.timeline import Stage


@pytest.fixture
def speech_model(tmp_path):
    return whisper_folder(tmp_path / "whisper")


@pytest.fixture
def dog(library, speech_model):
    """The id of a sound that has a transcript."""
    [sound] = library.ids("dog")
    library.caption(
        PitchCaptioner(), [sound], again=True, speech=True, speech_model=speech_model, language="de"
    )
    return sound


def transcript(library, sound):
    return [line.text for line in library.timeline(sound).speech]


@pytest.mark.parametrize(
    "option", [{"speech_model": "whisper-tiny"}, {"language": "de"}, {"translate": True}]
)
def test_any_speech_option_implies_speech(library, option):
    library.caption(PitchCaptioner(), again=True, **option)
    assert len(library.ids("speech:hello")) == 3


def test_each_stage_records_what_made_it(library, dog):
    provenance = library.timeline(dog).provenance
    assert provenance.keys() == set(Stage)
    assert provenance[Stage.TAGS].weights_hash == "weights of pitch"
    assert provenance[Stage.SPEECH].settings["language"] == "de"


def test_captioning_again_without_speech_keeps_the_transcript(library, dog):
    library.caption(PitchCaptioner("newer", " softly"), again=True, beam_size=5)
    assert library.records[dog].caption == "A dog barks softly"
    assert transcript(library, dog) == ["hello Bark"]
    assert library.ids("speech:hello") == [dog]
    assert "hello Bark" in "".join(library.exports.render([dog], "srt"))


def test_a_records_settings_are_those_of_all_its_stages(library, dog, speech_model):
    library.caption(PitchCaptioner(), again=True, beam_size=5)
    assert library.records[dog].settings == {
        "beam_size": 5,
        "max_words": 22,
        "top_tags": 10,
        "style": "sentence",
        "speech": True,
        "speech_model": speech_model,
        "language": "de",
        "translate": False,
        "speakers": False,
        "speaker_count": None,
        "terms": None,
        "track": None,
        "precision": "float32",
    }


def test_the_captioner_is_given_the_stored_transcript(library, dog):
    captioner = PitchCaptioner()
    library.caption(captioner, again=True)
    assert captioner.known_speech["dog.wav"] == library.timeline(dog).speech
    assert captioner.known_speech["storm.wav"] == ()


def test_new_metadata_in_a_file_keeps_its_transcript(library, dog, drive):
    record_tone(drive / "dog.wav", DOG, format="WAVEX")
    captioner = PitchCaptioner()
    assert fill(library, captioner=captioner) == ["dog.wav"]
    assert captioner.transcribed == []
    assert transcript(library, dog) == ["hello Bark"]


def test_other_audio_is_transcribed_again_with_the_old_transcripts_settings(library, dog, drive):
    record_tone(drive / "dog.wav", CAT)
    library.add()
    assert library.caption(PitchCaptioner()).done == 1
    [line] = library.timeline(dog).speech
    assert line.text == "hello Meow"
    assert line.language == "de"


def test_other_audio_loses_the_transcript_if_its_whisper_has_gone(library, dog, drive, speech_model):
    shutil.rmtree(speech_model)
    record_tone(drive / "dog.wav", CAT)
    captioner = PitchCaptioner()
    fill(library, captioner=captioner)
    assert library.records[dog].state == "done"
    assert transcript(library, dog) == []
    assert library.ids("speech:hello") == []
    assert captioner.known_speech["dog.wav"] == (), "the segments must not follow the old lines"


@pytest.mark.parametrize(
    ("pitch_hz", "seconds", "transcribed"), [(DOG, 1, []), (DOG, 2, ["dog.wav"]), (CAT, 1, ["dog.wav"])]
)
def test_with_no_checksum_the_duration_and_the_embedding_tell_other_audio(
    library, dog, drive, pitch_hz, seconds, transcribed
):
    library.records.update(dog, audio_checksum=None)
    record_tone(drive / "dog.wav", pitch_hz, seconds, format="WAVEX")
    captioner = PitchCaptioner()
    fill(library, captioner=captioner)
    assert captioner.transcribed == transcribed


def test_embeddings_are_compared_by_their_encoders_weights(library):
    library.caption(PitchCaptioner("tuned", encoder="weights of pitch"), library.ids("cat"), again=True)
    library.caption(PitchCaptioner("pitch", encoder="other weights"), library.ids("rain"), again=True)
    assert [record.model for record in library.like(named(library, "dog.wav").id)] == ["tuned"]


def test_the_categories_are_stored(library, dog):
    assert [category.cat_id for category in library.timeline(dog).categories] == ["ANMLDog"]


def test_the_attributes_are_stored(library, dog):
    assert library.timeline(dog).attributes["pitch_hz"] == DOG
