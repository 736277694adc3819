from fake_library import RAIN, named, record_tone

from act_app.cli.main import main


def test_an_import_says_what_each_column_becomes(library, tmp_path, capsys):
    (table := tmp_path / "tapes.csv").write_text("File,Access,Box\ndog.wav,Closed until 2040,7\n")
    assert main(["library", "import", str(table), "--map", "box=skip", "--write"]) == 0
    assert capsys.readouterr().err.splitlines()[1:3] == ["column 'Access': Rights", "not imported: Box"]
    assert named(library, "dog.wav").fields == {"rights": "Closed until 2040"}


def test_an_edit_sets_fields_and_signs_its_review(library, drive):
    main(["library", "edit", str(drive), "--field", "place=Hull", "--accept", "--reviewer", "Ann"])
    assert len(library.ids("place:hull")) == 3
    assert named(library, "dog.wav").edits.reviewed_by == "Ann"


def test_a_fixity_check_fails_if_a_file_has_changed(library, drive, capsys):
    assert main(["library", "fixity"]) == 0
    record_tone(drive / "dog.wav", RAIN)
    assert main(["library", "fixity"]) == 1
    assert capsys.readouterr().out == f"{drive / 'dog.wav'}: audio changed\n"
