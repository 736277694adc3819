from dataclasses import replace

from fake_library import named
from hypothesis import given
from hypothesis import strategies as st
from transcripts import store_transcript, transcript

from act_core.formats.time_index import TimeIndex
from act_core.library.transcript_edits import TranscriptEdits
from act_core.library.word_times import retimed, tokens_of

SPEECH, WORDS = transcript()
SPELT = (*SPEECH[:2], replace(SPEECH[2], text="mill in Łódź until the war."), SPEECH[3])
NAMED = tuple(replace(line, speaker="Ann" if line.speaker == "Speaker 1" else "Józef") for line in SPEECH)
# Another Whisper breaks the lines elsewhere, hears other words, and numbers the speakers otherwise.
LATER = transcript(
    [
        ("Speaker 2", "Where did you grow up?"),
        ("Speaker 1", "We live behind the old mill in lunch"),
        ("Speaker 1", "until the war. Is the old mill still here?"),
    ]
)


def edits_for(wanted):
    return TranscriptEdits().revised(SPEECH, WORDS, wanted)


def test_an_unchanged_transcript_has_no_edits():
    assert edits_for(SPEECH) == TranscriptEdits()


def test_a_correction_survives_a_later_transcript_which_improves_the_rest():
    assert [line.text for line in edits_for(SPELT).applied_to(*LATER)] == [
        "Where did you grow up?",
        "We live behind the old",
        "mill in Łódź until the war.",
        "Is the old mill still here?",
    ]


def test_a_word_that_a_later_transcript_times_later_is_not_doubled():
    speech, words = transcript([("Speaker 1", "Where did you grow up?")])
    later = [replace(one, start=one.start + 0.3, end=one.end + 0.3) for one in (*speech, *words)]
    spelt = replace(speech[0], text="Where did ye grow up?")
    assert TranscriptEdits().revised(speech, words, [spelt]).applied_to(later[:1], later[1:]) == (spelt,)


def test_a_line_that_was_corrected_twice_hides_no_more_of_a_later_transcript():
    first = replace(SPEECH[2], end=7.9, text="mill in Lodz until the war.")
    edits = edits_for((*SPEECH[:2], first, SPEECH[3])).revised(SPEECH, WORDS, SPELT)
    later = transcript([("Speaker 1", line) for line in ("a " * 10, "mill in lunch until the war. Is it")])
    assert edits.applied_to(*later)[-1].text == "Is it"


def test_names_stay_with_their_voices_when_speakers_are_numbered_again():
    assert [line.speaker for line in edits_for(NAMED).applied_to(*LATER)] == ["Ann", "Józef", "Józef"]


def test_a_deleted_line_stays_deleted():
    assert edits_for(SPEECH[1:]).applied_to(*LATER)[0].text.startswith("We live")


def test_a_correction_that_a_later_model_agrees_with_is_still_kept():
    edits = edits_for(SPELT).revised(SPELT, WORDS, SPELT)
    assert edits.applied_to(SPEECH, WORDS) == SPELT


@given(
    st.lists(
        st.lists(st.sampled_from(["the", "old", "mill", "war.", "new"]), min_size=1, max_size=9), max_size=6
    )
)
def test_whatever_the_lines_are_rewritten_as_is_what_comes_back(texts):
    wanted = retimed([" ".join(words) for words in texts], SPEECH[1:], TimeIndex(WORDS))
    assert edits_for([SPEECH[0], *wanted]).applied_to(SPEECH, WORDS) == (SPEECH[0], *wanted)


def test_a_split_line_divides_at_the_time_of_the_word():
    parts = retimed(["Where did", "you grow up?"], SPEECH[:1], TimeIndex(WORDS))
    assert [(part.start, part.end) for part in parts] == [(0, 1), (1, 2.5)]


def test_a_corrected_word_keeps_its_time_and_is_no_longer_doubtful():
    [before, after] = (tokens_of(lines[2], TimeIndex(WORDS))[2] for lines in (SPEECH, SPELT))
    assert before.is_doubtful
    assert after == replace(before, text="Łódź", is_doubtful=False)


def test_a_line_without_word_times_shares_its_time_out():
    assert [token.start for token in tokens_of(SPEECH[0], TimeIndex(()))] == [0, 0.5, 1, 1.5, 2]


def test_corrections_are_stored_searched_and_undone(library):
    storm = named(library, "storm.wav").id
    store_transcript(library, storm)
    library.edits.apply([storm], lambda record: replace(record.edits, transcript=edits_for(SPELT)))
    assert library.timeline(storm).speech == SPELT
    assert library.ids("Łódź") == [storm]
    assert library.ids("lodge") == []
    library.edits.undo()
    assert library.timeline(storm).speech == SPEECH
