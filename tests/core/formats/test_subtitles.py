from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from act_core import Segment, Timeline
from act_core.formats.guesses import WrittenSegment
from act_core.formats.subtitles import cues
from act_core.timeline import Speech


def cues_of(speech, segments, segment_type=Segment):
    speech = tuple(Speech(start, end, text, "en") for start, end, text in speech)
    segments = tuple(segment_type(start, end, caption, 1) for start, end, caption in segments)
    return cues(Timeline("a.wav", 99, "builtin", "", segments=segments, speech=speech))


def test_a_sound_comes_between_the_lines_and_speaking_gets_no_cue():
    segments = [(0, 2.2, "A man speaks"), (2.2, 4, "A door slams"), (4, 6, "A man speaks")]
    found = cues_of([(0, 2, "Get out."), (4, 6, "Good riddance.")], segments)
    assert [cue.text for cue in found] == ["Get out.", "[door slams]", "Good riddance."]
    assert [cue.start for cue in found] == [0, 2.2, 4]


@pytest.mark.parametrize(
    "sound", ["speaker crackles", "walkie-talkie beeps", "voicemail tone", "teeth chatter"]
)
def test_a_sound_that_is_only_spelt_like_speech_keeps_its_cue(sound):
    found = cues_of([(0, 2, "Testing.")], [(2.2, 4, sound)])
    assert [cue.text for cue in found] == ["Testing.", f"[{sound}]"]


def test_what_a_person_wrote_about_speech_keeps_its_cue():
    found = cues_of([(0, 2, "Testing.")], [(2.2, 4, "Speaks in Yiddish")], WrittenSegment)
    assert [cue.text for cue in found] == ["Testing.", "[speaks in yiddish]"]


def test_a_sound_with_no_room_shares_the_next_cue():
    found = cues_of([(0, 2, "Get out."), (2.6, 4, "Good riddance.")], [(2.1, 2.6, "A door slams")])
    assert [cue.text for cue in found] == ["Get out.", "[door slams]\nGood riddance."]


def test_music_behind_the_lines_gets_one_cue():
    segments = [(0, 3, "Music plays"), (3, 5, "A man speaks"), (5, 9, "Music plays")]
    assert [cue.text for cue in cues_of([(3, 5, "Hello.")], segments)] == ["[music plays]", "Hello."]


@given(
    st.lists(st.tuples(st.floats(0, 3), st.floats(0.1, 12), st.integers(1, 40), st.booleans()), max_size=12)
)
def test_every_word_is_kept_in_cues_that_can_be_read(script):
    speech = []
    segments = []
    end_s = 0.0
    for number, (gap_s, length_s, count, spoken) in enumerate(script):
        start_s = end_s + gap_s
        end_s = start_s + length_s
        if spoken:
            speech.append((start_s, end_s, " ".join(f"w{number}-{word}" for word in range(count))))
        else:
            segments.append((start_s, end_s, "bang"))
    found = cues_of(speech, segments)
    kept = [word for cue in found for word in cue.text.split() if word != "[bang]"]
    assert kept == [word for *_, text in speech for word in text.split()]
    for earlier, later in pairwise(found):
        assert earlier.end <= later.start
    for cue in found:
        rows = cue.text.splitlines()
        assert 1.33 <= cue.end - cue.start <= 6.001
        assert len(rows) <= 2
        assert max(map(len, rows)) <= 42
