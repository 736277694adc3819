import shutil

import pytest
import soundfile
from data_sets import RATE_HZ, synthesise

from act_training.data.check import check
from act_training.data.examples import Example, ProblemKind, find_examples, hold_out
from act_training.data.labels import caption_from, class_ids_of
from act_training.data.splits import load_splits
from act_training.data.stemming import stems
from act_training.paper.features import LogMels
from act_training.schema import Data, DataSource


def write_sounds(folder, *names):
    for seed, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(folder / name, synthesise("zorb", seed), RATE_HZ)


def read(folder, text, encoding="utf-8", **options):
    (folder / "t.csv").write_text(text, encoding=encoding)
    found = find_examples(DataSource(path=folder / "t.csv"), **options)
    by_file = {one.path.relative_to(folder).as_posix(): one.captions or one.labels for one in found.examples}
    return by_file, found.problems


AUDIOSET = """# Segments csv created Sun Mar  5 10:54:31 2017
# num_ytids=1, num_segs=1, num_unique_labels=527, num_positive_labels=2
# YTID, start_seconds, end_seconds, positive_labels
-ab, 30.000, 40.000, "/m/09x0r,/t/dd00088"
"""
RESAVED_AUDIOSET = (
    '# YTID; start_seconds; end_seconds; positive_labels;\n-ab;30;40;" ""/m/09x0r";"/t/dd00088"""\n'
)


@pytest.mark.parametrize(
    ("table", "name", "expected"),
    [
        (
            "audiocap_id,youtube_id,start_time,caption\n1,-ab,30,One\n2,-ab,30,Two\n",
            "audio/Y-ab.wav",
            ("One", "Two"),
        ),
        ("audiocap_id,youtube_id,start_time,caption\n1,-ab,30,One\n", "-ab_30.flac", ("One",)),
        ("file_name,caption_1,caption_2\nrain 1.5.wav,One,Two\n", "dev/rain 1.5.wav", ("One", "Two")),
        ("Caption;File Name\nCafé;C:\\takes\\RAIN\n", "takes/rain.WAV", ("Café",)),
        ("path,caption,tags,tag_scores\n'-a.wav,'=One,Dog,0.5\n", "-a.wav", ("=One",)),
        ('file,labels\na,"Waves, surf|Ocean"\n', "a.ogg", ("Waves, surf", "Ocean")),
        ("caption_2,file,caption_1\nTwo,a,One\0\n", "a.wav", ("One", "Two")),
        (RESAVED_AUDIOSET, "Y-ab.wav", ("/m/09x0r", "/t/dd00088")),
        (AUDIOSET, "Y-ab.wav", ("/m/09x0r", "/t/dd00088")),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_every_kind_of_table(tmp_path, table, name, expected, encoding):
    write_sounds(tmp_path, name, "other.wav")
    examples, problems = read(tmp_path, table, encoding)
    assert examples == {name: expected}
    assert problems == []


@pytest.mark.parametrize("start", ["1200", "1200.000", "1200,0", "1,200", "1.200", "1 200", "1,200.00"])
def test_a_start_time_is_read_however_a_spreadsheet_wrote_it(tmp_path, start):
    write_sounds(tmp_path, "ab_1.wav", "ab_1200.wav")
    examples, _ = read(tmp_path, f'youtube_id,start_time,caption\nab,"{start}",One\n')
    assert list(examples) == ["ab_1200.wav"]


def test_a_name_that_fits_two_files_is_not_guessed(tmp_path):
    write_sounds(tmp_path, "a/take.wav", "b/take.wav")
    examples, [problem] = read(tmp_path, "file,caption\ntake.wav,One\nb\\take,Two\n")
    assert examples == {"b/take.wav": ("Two",)}
    assert "line 2: take.wav could be" in problem.message


def test_training_takes_only_a_tables_training_rows(tmp_path):
    write_sounds(tmp_path, "a.wav", "b.wav")
    examples, _ = read(tmp_path, "file,split,caption\na,dev,One\nb,Train,Two\n", for_training=True)
    assert examples == {"b.wav": ("Two",)}


def test_folders_give_labels_and_text_files_give_captions(tmp_path):
    write_sounds(tmp_path, "Stove_burner/day 1/a.wav", "b.wav", "c.wav")
    (tmp_path / "b.txt").write_text("One\r\n\r\nTwo\r\n", encoding="utf-16")
    found = find_examples(DataSource(path=tmp_path))
    assert found.examples == [
        Example(tmp_path / "b.wav", captions=("One", "Two")),
        Example(tmp_path / "Stove_burner/day 1/a.wav", labels=("Stove_burner",)),
    ]
    assert [problem.kind for problem in found.problems] == [ProblemKind.UNLABELLED]


def test_labels_become_a_caption():
    assert caption_from(["Stove_burner", "/m/05tny_"]) == "stove burner and bark"


def test_labels_become_audiosets_classes_or_new_ones():
    assert class_ids_of(["gunshot", "DOG", "Zorb"]) == {"/m/032s66", "/m/0bt9lr", "user:Zorb"}


def test_the_check_lists_missing_unreadable_and_duplicated_files(cli, tmp_path):
    write_sounds(tmp_path, "good.wav")
    soundfile.write(tmp_path / "copy.flac", *soundfile.read(tmp_path / "good.wav", dtype="int16"))
    (tmp_path / "bad.wav").write_text("notes")
    read(tmp_path, "file,caption\ngood,A\ncopy,B\nbad,C\ngone,D\n")
    status, out, _ = cli("train", "finetune", "--check", "--set", f"examples={tmp_path / 't.csv'}")
    *_, missing, duplicated, unreadable, total = out.splitlines()
    assert status == 1
    assert total == "1 example can be used; 3 problems."
    assert missing.startswith(f"missing: {tmp_path / 't.csv'}, line 5: gone")
    assert duplicated.startswith(f"duplicated: {tmp_path / 'copy.flac'}")
    assert unreadable.startswith(f"unreadable: {tmp_path / 'bad.wav'}")


def test_held_out_and_excluded_clips_are_never_trained_on(examples, tmp_path):
    (tmp_path / "held" / "zorb").mkdir(parents=True)
    shutil.copy(examples / "zorb" / "zorb0.wav", tmp_path / "held" / "zorb" / "renamed.wav")
    (tmp_path / "test.csv").write_text("file_name,caption\nzorb1.wav,One\n")
    data = Data(train=str(examples), validation=str(tmp_path / "held"), exclude=[tmp_path / "test.csv"])
    names = {example.path.stem for example in load_splits(data, "labels", print).train}
    assert len(names) == 10
    assert "zorb0" not in names
    assert "zorb1" not in names


def test_clips_of_one_recording_are_held_out_together(tmp_path):
    kept, held = hold_out([Example(tmp_path / f"{n}.wav", group=str(n // 2)) for n in range(10)], 4)
    assert len(held) == 4
    assert not {one.group for one in kept} & {one.group for one in held}


def test_features_come_from_the_cache_until_the_file_changes(tmp_path, monkeypatch):
    write_sounds(tmp_path, "dog/a.wav")
    examples = check(find_examples(DataSource(path=tmp_path)), print).examples
    first = LogMels()(examples)
    again = LogMels()
    monkeypatch.setattr(again._front_end, "forward", lambda waves: first * 0)
    assert again(examples).equal(first)
    soundfile.write(examples[0].path, synthesise("fizzle", 0)[:999], RATE_HZ)
    assert not again(examples).any()


@pytest.mark.parametrize(
    "words", [("purrs", "purring"), ("revs", "revving"), ("baby", "babies"), ("hums", "hummed")]
)
def test_forms_of_a_word_have_one_stem(words):
    assert len(stems(words)) == 1
