import numpy as np
import pytest
from fake_tagger import CAT_HZ, DOG_HZ, KNOCK_HZ, RAIN_HZ, SPEECH_HZ, tone
from recordings import RATE_HZ
from voices import quiet


def sound(pitch_hz, seconds, gain=1):
    return np.float32(gain) * tone(pitch_hz, seconds, RATE_HZ)


def room_noise(seconds):
    """At -49 dBFS. The fake tagger is sure that it is rain."""
    return sound(RAIN_HZ, seconds, gain=0.01)


def starts_of_captions(room):
    return [line.start for line in room.lines_of("sound") if not line.is_silence]


def test_the_rooms_own_noise_is_never_captioned_and_a_sound_in_it_is(fake_room):
    fake_room.play(room_noise(3), room_noise(2) + sound(DOG_HZ, 2), room_noise(6))
    assert starts_of_captions(fake_room) == pytest.approx([3], abs=0.4)
    assert fake_room.captioner.current is None


def test_a_loud_sound_that_was_there_from_the_start_is_captioned_once_and_keeps_its_caption(fake_room):
    fake_room.play(sound(RAIN_HZ, 14))
    assert fake_room.lines_of("sound") == [fake_room.captioner.current]


def test_a_steady_sound_keeps_its_caption_while_its_tags_wander(fake_room):
    def leaning_to(pitch_hz):
        return sum(sound(hz, 2, gain=0.3 if hz == pitch_hz else 0.26) for hz in (RAIN_HZ, DOG_HZ, KNOCK_HZ))

    fake_room.play(quiet(1), *map(leaning_to, [RAIN_HZ, DOG_HZ, KNOCK_HZ, RAIN_HZ]))
    assert len(starts_of_captions(fake_room)) == 1


def test_a_sound_that_swells_and_sinks_keeps_its_caption_while_its_tags_wander(fake_room):
    def swelling_at(pitch_hz):
        return sum(sound(hz, 2, gain=0.3 if hz == pitch_hz else 0.16) for hz in (RAIN_HZ, DOG_HZ, KNOCK_HZ))

    fake_room.play(quiet(1), *map(swelling_at, [RAIN_HZ, RAIN_HZ, DOG_HZ, KNOCK_HZ]))
    assert len(starts_of_captions(fake_room)) == 1


@pytest.mark.parametrize(
    ("under_hz", "over_hz"), [(SPEECH_HZ, CAT_HZ), (RAIN_HZ, DOG_HZ)], ids=["talk", "rain"]
)
def test_a_sound_over_another_is_told_and_the_first_caption_then_returns(fake_room, under_hz, over_hz):
    fake_room.play(quiet(1), sound(under_hz, 4), sound(under_hz, 2) + sound(over_hz, 2), sound(under_hz, 5))
    assert starts_of_captions(fake_room) == pytest.approx([1, 5], abs=0.7)
    assert fake_room.captioner.current == fake_room.lines_of("sound")[-2]


def test_a_sound_that_follows_another_takes_its_place(fake_room):
    fake_room.play(sound(RAIN_HZ, 3), sound(KNOCK_HZ, 3, gain=0.1))
    assert "knock" in fake_room.captioner.current.text.lower()


def test_a_sound_that_comes_back_after_silence_is_told_again(fake_room):
    fake_room.play(sound(KNOCK_HZ, 1), quiet(5), sound(KNOCK_HZ, 2))
    assert starts_of_captions(fake_room) == pytest.approx([0, 6], abs=0.4)
