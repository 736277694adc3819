import re

import numpy as np
import pytest
from fake_tagger import DOG_HZ, KNOCK_HZ, RAIN_HZ, SIREN_HZ, SPEECH_HZ, fake_captioner, tone

from act_core import class_ids as ids
from act_core.captioning.two_voices import Turns
from act_core.ontology import audioset
from act_core.tagging.scores import ClassScores
from act_core.timeline import SILENCE


@pytest.fixture(scope="module")
def caption():
    captioner = fake_captioner()

    def caption(*sounds, **options):
        wave = np.concatenate([tone(pitch_hz, seconds) for pitch_hz, seconds in sounds])
        return captioner.caption(wave, rate_hz=8_000, **options)

    return caption


@pytest.fixture(scope="module")
def tape(caption):
    return caption(
        (0, 5), (SPEECH_HZ, 30), (KNOCK_HZ, 4), (SPEECH_HZ, 30), (0, 6), (RAIN_HZ, 30), (DOG_HZ, 30)
    )


def test_a_brief_sound_and_a_short_silence_make_no_part(tape):
    assert [part.start for part in tape.parts] == pytest.approx([5, 75, 105], abs=0.7)


def test_a_brief_sound_keeps_its_segment(tape):
    assert any("knock" in segment.caption for segment in tape.segments)


def test_each_part_is_captioned_by_what_fills_it(tape):
    assert [re.findall("speak|knock|rain|bark", part.caption.lower()) for part in tape.parts] == [
        ["speak"],
        ["rain"],
        ["bark"],
    ]


def test_the_caption_tells_the_parts_in_order(tape):
    assert re.search("speak.*then.*rain.*then.*bark", tape.caption)


def test_a_sound_that_returns_is_not_told_as_going_on_beside_the_other(caption):
    assert re.search("speak.*then.*siren", caption((SPEECH_HZ, 30), (SIREN_HZ, 30), (SPEECH_HZ, 30)).caption)


def test_a_sound_behind_every_part_is_told_as_going_on_throughout():
    wave = np.concatenate([tone(SPEECH_HZ, 40), tone(SIREN_HZ, 30)]) + 0.7 * tone(RAIN_HZ, 70)
    assert re.search(
        "speak.*then.*siren.*rain.*throughout", fake_captioner().caption(wave, rate_hz=8_000).caption
    )


def test_the_json_has_the_parts_and_the_description(tape):
    printed = tape.to_dict()
    assert printed["description"]["text"].startswith(f"0:05 {printed['parts'][0]['caption']}; 1:15 ")


def test_a_long_silence_is_a_part(caption):
    assert caption((DOG_HZ, 20), (0, 40), (DOG_HZ, 20)).parts[1].caption == SILENCE


def test_a_short_recording_has_no_index(caption):
    assert caption((DOG_HZ, 10), (RAIN_HZ, 10)).parts == ()


def test_times_count_from_the_start_of_the_file(caption):
    [part] = caption((DOG_HZ, 50), start_s=10).parts
    assert (part.start, part.end) == (10, 50)


@pytest.mark.parametrize(("woman_steps", "expected"), [(100, 0.9), (10, 0.1)])
def test_the_second_voice_is_named_only_if_it_has_its_turns(woman_steps, expected):
    def scores(man, woman):
        return ClassScores.of(
            audioset().ids, {ids.SPEECH: 0.9, ids.MALE_SPEECH: man, ids.FEMALE_SPEECH: woman}
        )

    turns = Turns.of(scores(0.4, 0.02), 300) + Turns.of(scores(0.02, 0.4), woman_steps)
    assert turns.applied_to(scores(0.3, 0.1))[ids.FEMALE_SPEECH] == pytest.approx(expected)
