"""What examples are taken to teach, and which of them are held out."""

import shutil
from pathlib import Path

import pytest
import soundfile
from data_sets import RATE_HZ, synthesise

from act_core.formats.tables import TableError
from act_training.data.examples import Example
from act_training.errors import TrainingError
from act_training.finetune.held_out import by_group, with_test_set
from act_training.finetune.lesson import find_lesson, group_examples
from act_training.finetune.library_sample import sample_library
from act_training.schema import DataSource

FREE = [f"Archive recording: take {number} of a dog." for number in range(12)]


def captioned(captions):
    return [Example(Path(f"{number}.wav"), (text,)) for number, text in enumerate(captions)]


def counts(lesson):
    return {sound.name: len(sound.examples) for sound in lesson.sounds}


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        seed = len(list(folder.rglob("*.wav")))
        soundfile.write(folder / name, synthesise("zorb", seed)[:2_000], RATE_HZ)
    return folder


def find(path, **options):
    return find_lesson(DataSource(path=path), lambda _: None, **options)


def test_different_captions_are_never_one_sound():
    lesson = group_examples(captioned(["man calls out", "woman calls out"] * 10))
    assert counts(lesson) == {"Man calls out": 10, "Woman calls out": 10}


@pytest.mark.parametrize(
    ("label", "caption"),
    [
        ("кот Мурзик", "Кот Мурзик"),
        ("Big_Ben", "Big Ben"),
        ("BBC-pips", "BBC pips"),
        ("iPhone ring", "iPhone ring"),
        ("laute Straße", "Laute Straße"),
        ("γάτος", "Γάτος"),
        ("BARK", "Bark"),
    ],
)
def test_a_label_keeps_its_spelling_unless_it_is_audiosets(label, caption):
    [sound] = group_examples([Example(Path("a.wav"), labels=(label,))]).sounds
    assert sound.caption == caption


def test_labels_that_differ_after_a_comma_are_different_sounds(tmp_path):
    lesson = find(write(tmp_path, "Door, close/1.wav", "Door, open/1.wav"))
    assert [sound.caption for sound in lesson.sounds] == ["Door, close", "Door, open"]


@pytest.mark.parametrize("label", ["-growl", "'-growl", "=-growl"])
def test_a_counter_examples_label_is_read_as_a_spreadsheet_saves_it(tmp_path, label):
    (write(tmp_path, "1.wav", "2.wav") / "t.csv").write_text(f"file,label\n1.wav,growl\n2.wav,{label}")
    assert [len(sound.counter_examples) for sound in find(tmp_path / "t.csv").sounds] == [1]


def test_a_label_that_a_spreadsheet_lost_is_not_taught_as_a_sound(tmp_path):
    (write(tmp_path, "1.wav") / "t.csv").write_text("file,label\n1.wav,#NAME?")
    with pytest.raises(TableError, match="line 2: a spreadsheet has replaced its label"):
        find(tmp_path / "t.csv")


def test_capitals_and_punctuation_do_not_make_another_sound():
    assert counts(group_examples(captioned(["A cat purrs.", "a cat purrs", "A cat purrs."]))) == {
        "A cat purrs": 3
    }


def test_free_captions_are_a_way_of_writing_and_no_sounds():
    lesson = group_examples(captioned(FREE))
    assert lesson.sounds == ()
    assert [example.captions[0] for example in lesson.free_captions] == FREE


def test_a_caption_that_often_recurs_among_free_ones_is_a_sound():
    lesson = group_examples(captioned([*FREE, *["A zorb"] * 5, *["A quib"] * 4]))
    assert counts(lesson) == {"A zorb": 5}


@pytest.mark.parametrize(("captions", "teach", "sounds"), [(FREE, "sounds", 12), (FREE[:3], "style", 0)])
def test_the_user_can_say_what_to_teach(captions, teach, sounds):
    assert len(group_examples(captioned(captions), teach).sounds) == sounds


def test_a_label_joins_different_captions():
    examples = [Example(Path(text), (text,), ("peel",)) for text in ("a carrot is peeled", "peeling")]
    assert counts(group_examples(examples)) == {"peel": 2}


def test_one_folder_does_not_join_different_captions(tmp_path):
    write(tmp_path, "audio/a.wav", "audio/b.wav")
    (tmp_path / "audio/a.txt").write_text("man calls out")
    (tmp_path / "audio/b.txt").write_text("woman calls out")
    assert counts(find(tmp_path)) == {"Man calls out": 1, "Woman calls out": 1}


def test_birdnets_folders_are_counter_examples(tmp_path):
    write(tmp_path, "growl/a.wav", "roar/b.wav", "-Growl/c.wav", "Noise/d.wav", "background/e.wav")
    shutil.copy(tmp_path / "roar/b.wav", tmp_path / "-Growl")
    lesson = find(tmp_path)
    assert counts(lesson) == {"growl": 1, "roar": 1}
    assert [len(sound.counter_examples) for sound in lesson.sounds] == [2, 0]
    assert len(lesson.non_events) == 2
    assert lesson.problems == ()


def test_a_table_gives_counter_examples_as_a_spreadsheet_saves_them(tmp_path):
    write(tmp_path, "a.wav", "b.wav", "c.wav")
    (tmp_path / "t.csv").write_text("file,label\na.wav,growl\nb.wav,'-growl\nc.wav,roar|-growl\n")
    growl, _ = find(tmp_path / "t.csv").sounds
    assert {example.path.name for example in growl.counter_examples} == {"b.wav", "c.wav"}


def test_a_counter_example_of_no_taught_sound_is_a_problem(tmp_path):
    [problem] = find(write(tmp_path, "growl/a.wav", "-grwol/b.wav")).problems
    assert "b.wav: it is a counter-example of 'grwol'" in problem.message


def test_a_category_comes_from_the_folder_or_the_recipe(tmp_path):
    write(tmp_path, "CREAMnstr_growl/a.wav", "rain_stick/b.wav", "hob/c.wav", "-growl/d.wav")
    lesson = find(tmp_path, categories={"Hob": "firegas"})
    assert {one.name: one.cat_id for one in lesson.sounds} == {
        "growl": "CREAMnstr",
        "rain_stick": None,
        "hob": "FIREGas",
    }


def test_a_category_comes_from_the_table(tmp_path):
    (write(tmp_path, "a.wav") / "t.csv").write_text("file,label,UCS\na.wav,growl,creamnstr\n")
    assert find(tmp_path / "t.csv").sounds[0].cat_id == "CREAMnstr"


@pytest.mark.parametrize(
    ("categories", "cause"),
    [({"growl": "Beast"}, "not a UCS CatID"), ({"roar": "RAIN"}, "no sound of that name")],
)
def test_a_wrong_category_is_refused(tmp_path, categories, cause):
    with pytest.raises(TrainingError, match=cause):
        find(write(tmp_path, "growl/a.wav"), categories=categories)


def test_check_shows_the_groups(cli, tmp_path):
    write(tmp_path, "growl/a.wav", "growl/b.wav", "-growl/c.wav", "noise/d.wav")
    _, output, _ = cli("train", "finetune", "--check", "--set", f"examples={tmp_path}")
    assert output.splitlines() == [
        'Sound "growl": 2 examples, 1 counter-example; captioned "Growl"',
        "None of these sounds: 1 example",
        "Nothing is held out, so it is tested on its training clips",
        "4 examples can be used; 0 problems.",
    ]


@pytest.mark.parametrize("groups", [2, 3, 7])
def test_a_group_is_held_out_whole_even_across_sounds(groups):
    examples = [
        Example(Path(f"{label}{number}.wav"), labels=(label,), group=f"tape {number % groups}")
        for label in ("growl", "roar")
        for number in range(14)
    ]
    split = by_group(group_examples(examples), 0.2)
    assert {example.labels for example in split.test} == {("growl",), ("roar",)}
    assert {one.group for one in split.test}.isdisjoint(one.group for one in split.training.examples)


def test_a_single_group_is_not_passed_off_as_held_out():
    examples = [Example(Path(f"{number}.wav"), labels=("growl",), group="tape") for number in range(10)]
    assert by_group(group_examples(examples), 0.2).tested_on == "training"


def test_a_copy_of_a_test_clip_is_not_trained_on(tmp_path):
    write(tmp_path, "train/growl/a.wav", "train/growl/b.wav", "test/growl/c.wav")
    shutil.copy(tmp_path / "train/growl/a.wav", tmp_path / "test/growl/copy.wav")
    split = with_test_set(find(tmp_path / "train"), DataSource(path=tmp_path / "test"), lambda _: None)
    assert [example.path.name for example in split.training.examples] == ["b.wav"]


def test_the_library_sample_leaves_out_the_examples_and_their_namesakes(tmp_path):
    write(tmp_path, "train/growl/a.wav", "BigGrowling_02.wav", "growls/b.wav", "door.wav")
    assert sample_library(tmp_path, 10, find(tmp_path / "train"), []) == [tmp_path / "door.wav"]


def test_the_apps_library_is_the_default(library, tmp_path):
    lesson = find(write(tmp_path / "train", "dog/a.wav"))
    assert {path.name for path in sample_library(None, 10, lesson, [])} == {"Café_Take01.wav", "storm.wav"}
