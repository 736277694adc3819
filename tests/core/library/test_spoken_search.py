import pytest
from fake_library import named
from transcripts import store_transcript, transcript

from act_core.library.search.spoken import spoken_matches


@pytest.mark.parametrize("query", ['"old mill"', "old mill"])
def test_a_phrase_over_a_line_break_is_found_where_it_begins_and_shown(library, query):
    store_transcript(library, named(library, "storm.wav").id)
    hit = library.finder.search(query).explained(named(library, "storm.wav"))
    assert hit.moment == 2.5
    assert hit.reasons == ("speech: «old mill» in Lodge until the war.…",)


def test_every_place_is_found_with_the_lines_that_hold_it():
    speech, _ = transcript()
    assert [list(match.lines) for match in spoken_matches(speech, ['"old mills"'])] == [[1, 2], [3]]
