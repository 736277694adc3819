from fake_library import PitchCaptioner


def test_a_search_by_similarity_says_how_many_sounds_it_could_not_compare(cli, library, drive):
    library.caption(PitchCaptioner("other"), library.ids("rain"), again=True)
    _, output, errors = cli("search", "--like", drive / "dog.wav")
    assert len(output.splitlines()) == 1
    assert "1 sound from another model could not be compared" in errors


def test_a_query_past_the_limit_is_an_error(cli, library):
    status, output, errors = cli("search", "dog " * 1_000)
    assert status == 1
    assert output == ""
    assert "The query is too long" in errors
