import gzip

import pytest
import soundfile
from data_sets import RATE_HZ, synthesise

from act_core import Captioner
from act_core.class_ids import DOG, SIREN
from act_core.tagging.alert_head import AlertHead
from act_training.alerts import clips, embeddings, windows
from act_training.alerts.train import train_alert_head
from act_training.errors import TrainingError

SOURCES = {"Music": "emotify", "Speech": "commonvoice"}  # where alert training looks for backdrops


def write_corpus(corpus, labels):
    """A training clip for each label, and a dev clip whose file does not exist."""
    (corpus / "text").mkdir(parents=True)
    rows = ["file,split,labels,source_label,group", "never-opened.wav,dev,Dog,,dev"]
    for number, label in enumerate(labels):
        file = f"{SOURCES.get(label, 'other')}/{number}.wav"
        (corpus / file).parent.mkdir(exist_ok=True)
        soundfile.write(corpus / file, synthesise("fizzle" if number % 2 else "zorb", number), RATE_HZ)
        rows.append(f'{file},train,"{label}",,recording {number}')
    (corpus / "clips.csv").write_text("\n".join(rows))
    for table, cells in {"everyday": "Rain,", "effects": ",WOODImpt"}.items():
        (corpus / table).mkdir()
        soundfile.write(corpus / table / "0.wav", synthesise("zorb", 0), RATE_HZ)
        header = "file,split,labels,ucs,source_label,group\n"
        (corpus / f"{table}.csv").write_text(header + f"{table}/0.wav,train,{cells},a knock,{table}\n" * 4)
    texts = {
        "audiocaps_train": "caption,labels\n" + "A siren wails,Siren\nA siren is wailing,Siren\n" * 6,
        "audioset_label_sets": "labels,clips\nDog|Bark,3\n",
    }
    for name, text in texts.items():
        (corpus / "text" / f"{name}.csv.gz").write_bytes(gzip.compress(text.encode()))
    return corpus


@pytest.fixture
def few_alert_windows(monkeypatch):
    monkeypatch.setattr(embeddings, "SHARD_SIZE", 32)
    monkeypatch.setattr(clips, "TUNING_ONE_IN", 2**32)
    monkeypatch.setattr(
        windows, "SYNTHETIC_CLIPS_EACH", [(kind, 1) for kind, _ in windows.SYNTHETIC_CLIPS_EACH]
    )


@pytest.mark.slow
def test_the_recipe_makes_a_whole_model_from_the_training_split_alone(cli, tmp_path, monkeypatch):
    from act_training.builtin import head_tokens, train_whisper

    monkeypatch.setattr(train_whisper, "SCENES_BY_LENGTH", {4: 2, 31: 1})
    monkeypatch.setattr(head_tokens, "SCENES_BY_LENGTH", {4: 4, 16: 2})
    corpus = write_corpus(tmp_path / "corpus", ["Siren", "Speech"])
    settings = [f"corpus={corpus}", "synthesis.clips_each=1", "synthesis.sound_font=none"]
    settings += ["resnet.pretrained_stem=none", "resnet.second_round_epochs=1"]
    settings += ["whisper.pretrained_stem=none", "whisper.scenes=1", "head.scenes=1", "head.folds=2"]
    for part in ("resnet", "whisper", "head", "decoder"):
        settings += [f"{part}.epochs=1", f"{part}.steps_per_epoch=2", f"{part}.batch_size=6"]

    status, _, errors = cli("train", "builtin", "--output", tmp_path / "run", "--set", *settings)

    assert status == 0, errors
    model = tmp_path / "run" / "model"
    captioner = Captioner(model)
    assert captioner.caption(corpus / "other/0.wav").caption
    assert "WOODImpt" in captioner.pipeline.model.tagger.cat_ids
    assert DOG in captioner.pipeline.model.untrained_ids
    assert SIREN not in captioner.pipeline.model.untrained_ids
    assert (model / "background.safetensors").exists()
    card = (model / "README.md").read_text()
    assert "trained on 10 labelled clips" in card
    assert "%" not in card  # the shipped model's accuracy says nothing about this one


@pytest.mark.slow
def test_a_trained_alert_head_loads(captioner, tmp_path, few_alert_windows):
    labels = ["Knock", "Baby cry, infant cry", "Shatter", "Dog", "Water tap, faucet", "Screaming"]
    labels += ["Vehicle horn, car horn, honking", "Music", *["Rain", "Speech"] * 4]
    train_alert_head(write_corpus(tmp_path / "corpus", labels), tmp_path / "run", shard_count=1)
    width = captioner.pipeline.model.tagger.embedding_width
    head = AlertHead.load(width, tmp_path / "run" / "alerts.safetensors")
    assert head.output.bias.isfinite().all()
    assert head.background.any()


def test_a_corpus_that_lacks_an_alert_sound_is_refused(tmp_path, few_alert_windows):
    with pytest.raises(TrainingError, match="no training clip for the alert knock"):
        train_alert_head(write_corpus(tmp_path / "corpus", ["Rain"]), tmp_path / "run", shard_count=1)
