from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from act_core import Segment, Timeline
from act_core.formats.guesses import WrittenSegment
from act_core.formats.subtitles import cues
from act_core.timeline import Event, Speech


def cues_of(speech, segments, segment_type=Segment):
    speech = tuple(Speech(start, end, text, "en", *speaker) for start, end, text, *speaker in speech)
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


@pytest.mark.parametrize(
    ("caption", "text"),
    [("Кот Мурзик", "[Кот Мурзик]"), ("A TV hums", "[TV hums]"), ("Дверь скрипит", "[дверь скрипит]")],
)
def test_a_cue_keeps_only_the_capitals_of_a_taught_name(caption, text):
    assert [cue.text for cue in cues_of([], [(0, 3, caption)])] == [text]


def test_what_a_person_wrote_about_speech_keeps_its_cue_and_its_capitals():
    found = cues_of([(0, 2, "Testing.")], [(2.2, 4, "Speaks in Yiddish")], WrittenSegment)
    assert [cue.text for cue in found] == ["Testing.", "[Speaks in Yiddish]"]


def test_a_sound_with_no_room_shares_the_next_cue():
    found = cues_of([(0, 2, "Get out."), (2.6, 4, "Good riddance.")], [(2.1, 2.6, "A door slams")])
    assert [cue.text for cue in found] == ["Get out.", "[door slams]\nGood riddance."]


def test_a_sound_that_goes_on_behind_the_lines_gets_one_cue():
    segments = [(0, 3, "Rain falls"), (3, 5, "A man speaks"), (5, 9, "Rain falls")]
    assert [cue.text for cue in cues_of([(3, 5, "Hello.")], segments)] == ["[rain falls]", "Hello."]


def test_music_has_a_note_and_fills_the_gaps_for_as_long_as_it_plays():
    found = cues_of([(15, 17, "Hello.")], [(0, 25, "A piano plays"), (25, 30, "Silence")])
    assert [cue.text for cue in found] == [*3 * ["[♪ piano plays]"], "Hello.", *2 * ["[♪ piano plays]"]]
    assert [cue.start for cue in found] == [0, 5, 10, 15, 17.5, 21.25]
    assert found[-1].end == 25


@pytest.mark.parametrize(("label", "text"), [("Singing", "[♪ it sings]"), ("Bird", "[it sings]")])
def test_music_is_known_by_its_events_whatever_the_caption_says(label, text):
    segments, events = (Segment(0, 4, "It sings", 1),), (Event(0, 4, label, 0.9),)
    [cue] = cues(Timeline("a.wav", 4, "builtin", "", segments=segments, events=events))
    assert cue.text == text


def test_a_change_of_speaker_breaks_the_cue_and_is_marked():
    speech = [(0, 0.4, "Ready?", "Ann"), (0.5, 0.9, "Yes.", "Bo"), (3, 4, "Let's go.", "Bo")]
    assert [cue.text for cue in cues_of(speech, [])] == ["Ann: Ready?", "Bo: Yes.", "Let's go."]


def test_a_quick_exchange_keeps_up_with_the_voices():
    speech = [(turn, turn + 0.8, "No.", "AB"[turn % 2]) for turn in range(30)]
    assert cues_of(speech, [])[-1].start < 29.5


def test_a_lone_speaker_is_not_named():
    assert [cue.text for cue in cues_of([(0, 2, "Hello.", "Speaker 1")], [])] == ["Hello."]


@pytest.mark.parametrize(
    "text",
    [
        "When we got there,\nthe ferry had already left the harbour.",
        "She kept all of the old letters\nin a box under the bed.",
        "I spoke to Mr. Okonkwo\nand he agreed with the plan.",
        "那天我们很早就到了港口可是渡船已经开走了所以只好等\uff0c\n一直等到下午才有另外一条船来接我们过河去。",
    ],
)
def test_rows_break_at_phrases(text):
    spoken = text.replace("\n", " " if text.isascii() else "")
    assert [cue.text for cue in cues_of([(0, 5, spoken)], [])] == [text]


@pytest.mark.parametrize("others", [[], [(12.1, 13, "Yes.")], [(5, 9.9, "Well,"), (12.1, 16, "Yes.")]])
def test_a_fast_line_takes_the_time_that_its_neighbours_leave(others):
    fast = (10, 12, "I never said that we should go there on our own.")
    found = cues_of(sorted([fast, *others]), [])
    assert max(len(cue.text) / (cue.end - cue.start) for cue in found) < 20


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
