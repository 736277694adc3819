from fake_library import DOG, fill, record_tone

from act_core.metadata.rewrite import read_metadata


def test_embed_names_the_flag_for_an_unsure_guess_and_obeys_it(cli, library, drive):
    status, _, errors = cli("embed", drive / "pets", "--write")
    assert status == 0
    assert "--include-unsure" in errors
    assert "A cat meows" not in cli("embed", drive / "pets", "--show")[1]
    cli("embed", drive / "pets", "--write", "--include-unsure")
    assert "A cat meows" in cli("embed", drive / "pets", "--show")[1]


def test_embed_names_the_flag_for_a_listed_file_and_obeys_it(cli, library, drive):
    (drive / "MD5SUMS").write_text(f"{'0' * 32}  dog.wav\n")
    _, output, errors = cli("embed", drive / "dog.wav", "--write")
    assert "MD5SUMS" in output
    assert "--ignore-manifests" in errors
    assert read_metadata(str(drive / "dog.wav")).fields == {}
    cli("embed", drive / "dog.wav", "--write", "--ignore-manifests")
    assert read_metadata(str(drive / "dog.wav")).fields["INFO ICMT"] == "A dog barks"


def test_rename_uses_an_unsure_guess_only_with_the_flag(cli, library, drive):
    assert "ANMLCat" not in cli("library", "rename", drive / "pets")[1]
    assert "ANMLCat" in cli("library", "rename", drive / "pets", "--include-unsure")[1]


def test_rename_previews_a_sidecar_and_counts_one_sound(cli, library, tmp_path):
    path = record_tone(tmp_path / "a.wav", DOG, 2)
    path.with_suffix(".srt").write_text("mine")
    fill(library, path)
    _, output, errors = cli("library", "rename", path, "--write")
    assert "ANMLDog_Dog Barks_NONE_NONE.srt" in output
    assert "Changed: 1 sound." in errors
