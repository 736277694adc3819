import gzip

import soundfile
from data_sets import RATE_HZ, synthesise

from act_core import Captioner


def test_the_recipe_makes_a_whole_model_from_the_training_split_alone(cli, tmp_path):
    corpus = tmp_path / "corpus"
    (corpus / "text").mkdir(parents=True)
    for kind in ("zorb", "fizzle"):
        soundfile.write(corpus / f"{kind}.wav", synthesise(kind, 0), RATE_HZ)
    rows = "zorb.wav,train,Siren,,a\nfizzle.wav,train,Speech,,b\nnever-opened.wav,dev,Dog,,c\n"
    (corpus / "clips.csv").write_text(f"file,split,labels,source_label,group\n{rows}")
    texts = {
        "audiocaps_train": "caption,labels\n" + "A siren wails,Siren\n" * 5,
        "audioset_label_sets": "labels,clips\nDog|Bark,3\n",
    }
    for name, text in texts.items():
        (corpus / "text" / f"{name}.csv.gz").write_bytes(gzip.compress(text.encode()))
    brief = [
        f"{part}.{setting}"
        for part in ("resnet", "whisper", "decoder")
        for setting in ("epochs=1", "steps_per_epoch=2", "batch_size=6")
    ]
    brief += [f"{part}.pretrained_stem=none" for part in ("resnet", "whisper")]
    brief += [
        "resnet.second_round_epochs=1",
        "whisper.scenes=1",
        "synthesis.clips_each=1",
        "synthesis.sound_font=none",
    ]
    status, _, errors = cli(
        "train", "builtin", "--output", tmp_path / "run", "--set", f"corpus={corpus}", *brief
    )
    assert status == 0, errors
    assert Captioner(tmp_path / "run/model").caption(corpus / "zorb.wav").caption
    assert (tmp_path / "run/model/background.safetensors").exists()
