"""Models and runs that the first release wrote give the same results with this code."""

import json
import shutil
from copy import deepcopy
from pathlib import Path
from unittest.mock import patch

import pytest
from data_sets import write_examples
from recordings import RATE_HZ
from release.released_code import run_on_release
from voices import say

from act_core import Captioner
from act_core.model_store.upgrade import upgrade
from act_core.models.weights import weights_hash
from act_resources import SAMPLES

pytestmark = pytest.mark.slow

MODELS = ["efficientat", "Kitchen", "Paper"]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """The folder that `write_models.py` describes."""
    folder = tmp_path_factory.mktemp("released")
    write_examples(folder / "examples", count=3)
    run_on_release(Path(__file__).with_name("write_models.py"), folder)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def expected(written):
    return json.loads((written / "expected.json").read_text())


@pytest.fixture(scope="module", autouse=True)
def upgrade_each_decoder_once():
    """Several tests load copies of one model, and its upgrade is slow."""
    upgraded = {}

    def upgrade_once(old, builtin):
        key = weights_hash(old.state_dict())
        if key not in upgraded:
            upgraded[key] = upgrade(old, builtin)
        return deepcopy(upgraded[key])

    with patch("act_core.model_store.folder.upgrade", upgrade_once):
        yield


@pytest.fixture
def released_home(written, monkeypatch):
    monkeypatch.setenv("ACT_CAPTIONER_HOME", str(written / "home"))


def without_confidence(segments):
    """The release did not calibrate it."""
    return [segment | {"confidence": None} for segment in segments]


def assert_same_timelines(model, released_timelines):
    """Behind the tag bridge, only a taught sound keeps its caption: today's decoder words the others."""
    captioner = Captioner(model, device="cpu", precision="float32")
    has_same_decoder = captioner.pipeline.model.writer.config.bridge == "paper"
    for sound, released in released_timelines.items():
        timeline = captioner.caption(sound, end_s=5).to_dict()
        if has_same_decoder or released["tags"][0]["mid"].startswith("user:"):
            assert timeline["caption"] == released["caption"]
            assert without_confidence(timeline["segments"]) == without_confidence(released["segments"])
        for key in ("tags", "events", "alternatives") if has_same_decoder else ("tags", "events"):
            assert timeline[key] == [pytest.approx(entry, abs=0.001) for entry in released[key]], key


def test_the_untrained_efficientat_tells_the_sounds_apart(expected):
    """Or it would give the same tags through a wrong front end too."""
    timelines = expected["timelines"]["efficientat"].values()
    rankings = {tuple(tag["mid"] for tag in timeline["tags"]) for timeline in timelines}
    assert len(rankings) == len(timelines)


def test_the_fine_tuned_model_names_its_new_sound(expected):
    zorb, *_ = expected["timelines"]["Kitchen"].values()
    assert zorb["tags"][0]["mid"] == "user:zorb"
    assert "zorb" in zorb["caption"]


@pytest.mark.parametrize("model", MODELS)
def test_an_installed_model_is_listed(cli, released_home, model):
    _, listing, _ = cli("models", "list")
    [line] = [line for line in listing.splitlines() if line.startswith(model)]
    assert "not installed" not in line


@pytest.mark.parametrize("model", MODELS)
def test_an_installed_model_gives_the_same_timelines(released_home, expected, model):
    assert_same_timelines(model, expected["timelines"][model])


def test_a_taught_sound_keeps_its_label(released_home, written):
    zorb = written / "examples" / "zorb" / "zorb0.wav"
    assert Captioner("Kitchen", device="cpu").caption(zorb, style="label").caption == "zorb"


def test_a_fine_tuned_model_words_other_sounds_as_the_new_decoder_does(released_home):
    assert Captioner("Kitchen", device="cpu").caption(SAMPLES / "siren.ogg").caption.endswith("steadily")


def test_upgrading_a_fine_tuned_model_leaves_its_files_and_happens_once(released_home, written, monkeypatch):
    Captioner("Kitchen", device="cpu")
    monkeypatch.delattr("act_core.model_store.folder.upgrade")
    Captioner("Kitchen", device="cpu")
    installed, trained = written / "home" / "models" / "Kitchen", written / "finished" / "finetune" / "model"
    assert (installed / "decoder.safetensors").read_bytes() == (trained / "decoder.safetensors").read_bytes()


def test_efficientat_is_still_part_of_the_default(released_home, siren):
    assert Captioner(device="cpu").caption(siren, rate_hz=RATE_HZ).model == "builtin+efficientat"


@pytest.mark.parametrize("source", ["Kitchen.actmodel", "finished/finetune"])
def test_an_exported_model_or_a_finished_run_is_imported(cli, written, expected, source):
    status, _, errors = cli("models", "import", written / source, "--name", "Imported")
    assert status == 0, errors
    assert_same_timelines("Imported", expected["timelines"]["Kitchen"])


@pytest.mark.parametrize("recipe", ["finetune", "act_s"])
def test_a_finished_run_gives_its_result_without_training_again(cli, written, expected, recipe):
    _, output, _ = cli("train", written / "finished" / recipe, "--device", "cpu", "--format", "json")
    assert json.loads(output) == {"result": expected["results"][recipe]}


def resume(cli, run, *more):
    status, output, errors = cli("train", run, "--device", "cpu", "--format", "json", *more)
    assert status == 0, errors
    assert "Resuming" in output
    assert cli("models", "import", run, "--name", "Resumed")[0] == 0


def test_an_interrupted_run_resumes_to_the_same_model(cli, written, expected, no_java):
    resume(cli, written / "interrupted" / "act_s")
    captioner = Captioner("Resumed", device="cpu", precision="float32")
    for sound, released in expected["timelines"]["Paper"].items():  # it no longer shows its meaningless tags
        timeline = captioner.caption(sound, end_s=5).to_dict()
        assert timeline["caption"] == released["caption"]
        assert without_confidence(timeline["segments"]) == without_confidence(released["segments"])
        assert timeline["alternatives"] == [pytest.approx(one, abs=0.001) for one in released["alternatives"]]


def test_an_interrupted_fine_tuning_teaches_its_sound_to_the_new_decoder(cli, written, no_java):
    resume(cli, written / "interrupted" / "finetune", "--set", "synthetic=4")  # which only saves time
    zorb = written / "examples" / "zorb" / "zorb0.wav"
    assert "zorb" in Captioner("Resumed", device="cpu").caption(zorb).caption


@pytest.mark.download
def test_an_installed_speech_model_transcribes(captioner):
    from whisper_cache import hub_folder

    run_on_release("-m", "act_app", "models", "get", "whisper-tiny", "--from", hub_folder("whisper-tiny"))
    [line] = captioner.caption(say("Thank you very much."), rate_hz=RATE_HZ, speech=True).speech
    assert "thank you" in line.text.lower()
