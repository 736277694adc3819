import json
import shutil

import numpy as np
import pytest

from act_resources import SAMPLES
from act_training.metrics import captions
from act_training.metrics.tags import score_tags
from act_training.metrics.tokens import tokenise

PUBLISHED = {
    "BLEU-1": 0.7056,
    "BLEU-2": 0.5173,
    "BLEU-3": 0.3631,
    "BLEU-4": 0.2390,
    "ROUGE-L": 0.4837,
    "CIDEr-D": 0.7135,
}
REFERENCES = (
    "file_name,caption_1,caption_2\na.wav,A dog barks.,Barking\nb.wav,Rain falls on a roof,It rains\n"
)


@pytest.fixture
def score(cli, tmp_path, no_java):
    def run(predictions, references=REFERENCES):
        (tmp_path / "p.csv").write_text(predictions, encoding="utf-8")
        (tmp_path / "r.csv").write_text(references)
        files = ["--predictions", tmp_path / "p.csv", "--references", tmp_path / "r.csv"]
        status, out, errors = cli("evaluate", *files, "--format", "json")
        return errors if status else json.loads(out)

    return run


def test_the_published_scores_are_matched_without_java(score, shared):
    folder = shared / "metrics"
    result = score((folder / "predictions.csv").read_text(), (folder / "references.csv").read_text())
    assert {name: result["scores"][name] for name in PUBLISHED} == pytest.approx(PUBLISHED, abs=0.001)
    for name in ("METEOR", "SPICE", "SPIDEr"):
        assert result["scores"][name] is None
    assert "Java" in result["unavailable"]["METEOR"]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("java"), reason="METEOR needs Java")
def test_meteor_is_matched_with_java(cli, shared):
    folder = shared / "metrics"
    files = ["--predictions", folder / "predictions.csv", "--references", folder / "references.csv"]
    _, out, _ = cli("evaluate", *files, "--format", "json")
    assert json.loads(out)["scores"]["METEOR"] == pytest.approx(0.2320, abs=0.001)


def test_spider_is_the_mean_of_cider_and_spice(monkeypatch, no_java):
    monkeypatch.setattr(captions, "_spice", lambda *_: captions.Score(0.25, [0.5, 0]))
    scores, _ = captions.score_captions(["a dog barks", "rain"], [["a dog barks"], ["wind blows"]])
    assert scores["CIDEr-D"].overall > 1
    assert scores["SPIDEr"].overall == (scores["CIDEr-D"].overall + 0.25) / 2
    assert scores["SPIDEr"].by_clip[0] == (scores["CIDEr-D"].by_clip[0] + 0.5) / 2


def test_tokens_are_the_ptb_tokenisers():
    text = "A man's dog, \"Rex\", doesn't bark; it cannot (high-pitched) at 1,000 and/or birds' calls..."
    assert (
        tokenise(text)
        == "a man 's dog rex does n't bark it can not -lrb- high-pitched -rrb- at 1,000 and/or birds calls"
    )


def test_names_match_across_layouts(score):
    audiocaps = "audiocap_id,youtube_id,start_time,caption\n1,a,0,A dog barks.\n"
    audiocaps += "2,b,5,Rain falls on a roof\n3,a,0,Barking\n4,b,5,It rains\n"
    plain = score("file_name,caption_predicted\na.wav,a dog barks\nb.wav,rain falls\n")
    assert score("File Name;Caption\nclips\\b_5;Rain falls\nYa.flac;A dog barks!\n", audiocaps) == plain


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,x\n", "1 of 2 have no prediction, such as b.wav"),
        ("a,x\nb,y\na,z\n", "line 4: a has more than one"),
    ],
)
def test_predictions_that_do_not_fit_are_refused(score, rows, message):
    assert message in score(f"file_name,caption_predicted\n{rows}")


@pytest.mark.parametrize(
    "text",
    [
        '{"path": "a.wav", "caption": null}',
        '{"path": "a.wav", "caption": "A dog", "tags": [{"mid": "/m/0bt9lr", "score": NaN}]}',
        '[{"path": "a.wav", "caption": "A dog"}]',
    ],
)
def test_json_that_caption_did_not_print_is_refused(score, text):
    assert "line 1: this is not a line of `caption --format json`" in score(text)


def test_unusual_spaces_in_a_json_caption_change_no_score(score):
    lines = '{"path": "a.wav", "caption": "A dog barks"}\n{"path": "b.wav", "caption": "Rain falls"}\n'
    unusual = lines.replace("dog barks", "dog\u2028barks").replace("Rain falls", "Rain\u00a0falls")
    assert score(unusual) == score(lines)


def test_map_and_top_k():
    scores = np.array([[0.9, 0.1, 0.5], [0.8, 0.7, 0.5], [0.2, 0.6, 0.5]], np.float32)
    truth = np.array([[1, 0, 0], [0, 1, 0], [1, 0, 0]], bool)
    assert score_tags(scores, truth) == pytest.approx(
        {"mAP": ((1 + 2 / 3) / 2 + 1) / 2, "top-1": 1 / 3, "top-3": 1, "top-5": 1}
    )
    assert score_tags(0 * scores, truth)["top-1"] == 0


def test_a_model_is_scored_on_captions_and_tags_past_a_missing_file(cli, tmp_path, no_java):
    (tmp_path / "r.csv").write_text(
        "file,caption,label\nsiren,A siren wails,siren\nbirds,Birds chirp,Bird\ngone,Rain,Rain\n"
    )
    arguments = ["evaluate", "--references", tmp_path / "r.csv", "--format", "json"]
    status, out, _ = cli(*arguments, "--audio", SAMPLES, "--save-predictions", tmp_path / "p.csv")
    result = json.loads(out)
    assert status == 1
    assert result["clips"] == 2
    assert len(result["left_out"]) == 1
    assert result["scores"]["mAP"] == 1
    assert result["scores"]["BLEU-1"] > 0
    assert (tmp_path / "p.csv").read_text().startswith("file_name,caption_predicted\nsiren.ogg,")
