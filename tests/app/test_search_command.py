import json

import numpy as np
import soundfile
from fake_library import PitchCaptioner
from fake_tagger import DOG_HZ, RAIN_HZ, fake_captioner, fake_model_folder, tone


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


def test_a_ranked_search_says_why(cli, library):
    _, output, _ = cli("search", "pets", "--order", "relevance")
    assert "A cat meows (uncertain) [folder: pets" in output


def test_a_ranked_search_with_no_hits_says_what_to_loosen(cli, library):
    status, _, errors = cli("search", "dog", "duration:>60", "--order", "relevance")
    assert status == 0
    assert "Without duration:>60, it finds 1 sound." in errors


def test_part_of_a_file_from_outside_is_searched_by(cli, library, tmp_path):
    library.caption(fake_captioner(), again=True)
    soundfile.write(tmp_path / "two.wav", np.concatenate([tone(DOG_HZ, 3), tone(RAIN_HZ, 1)]), 8_000)
    flags = ["--start", 3, "--model", fake_model_folder(), "--limit", 1, "--format", "json"]
    hit = json.loads(cli("search", "--like", tmp_path / "two.wav", *flags)[1])
    assert hit["path"].endswith("storm.wav")
    assert hit["similarity"] > 0.99
