import json

import pytest

from act_core.library.manifests import Manifests

MD5 = "9e107d9d372bb6826bd81d3542a419d6"


@pytest.fixture
def recording(tmp_path):
    path = tmp_path / "bag" / "data" / "Café 1.wav"
    path.parent.mkdir(parents=True)
    path.touch()
    return path


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("manifest-md5.txt", f"{MD5}  data/Café 1.wav\n"),
        ("SHA256SUMS", f"{MD5 * 2} *./data/Café 1.wav\n"),
        ("checksums.md5", f"MD5 (data/Cafe\u0301 1.wav) = {MD5}\n"),
        ("reel.sfv", "; made by QuickSFV\r\ndata\\CAFÉ 1.WAV 1A2B3C4D\r\n"),
        ("reel 7 checksums.csv", f'Hash,Path\n{MD5},"D:\\bag\\data\\Café 1.wav"\n'),
        ("hashes.txt", f"MD5             {MD5}       D:\\bag\\data\\Café 1.wav\n"),
        ("card.mhl", f"<hashlist><hash><file>data/Café 1.wav</file><md5>{MD5}</md5></hash></hashlist>"),
        ("ascmhl/0001.mhl", '<hashlist><hash><path size="0">data/Café 1.wav</path></hash></hashlist>'),
        ("all.ffp", f"data/Café 1.wav:{MD5}\n"),
        ("reel.exf", f"{MD5} ?MD5*data\\Café 1.wav\n"),
        ("SHA256SUMS.asc", f"-----BEGIN PGP SIGNED MESSAGE-----\n\n{MD5 * 2}  data/Café 1.wav\n"),
        ("checksums.txt", f"MD5 hash of data\\Café 1.wav:\r\n{MD5}\r\nCertUtil: completed successfully.\r\n"),
        ("inventory.json", json.dumps({"manifest": {MD5 * 4: ["data/Café 1.wav"]}})),
        ("item_files.xml", f'<files><file name="data/Café 1.wav"><md5>{MD5}</md5></file></files>'),
        ("metadata/checksum.md5", f"{MD5}  ../data/Café 1.wav\n"),
        ("Checksums/all.md5", f"{MD5}  data/Café 1.wav\n"),
        ("data/Café 1.wav.md5", MD5),
        ("data/Café 1.md5", f"{MD5}\n"),
    ],
)
def test_a_listed_file_is_found(recording, name, text):
    manifest = recording.parents[1] / name
    manifest.parent.mkdir(exist_ok=True)
    manifest.write_text(text, encoding="utf-8")
    assert Manifests().listing(str(recording)) == manifest


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_manifest_is_read_in_any_usual_encoding(recording, encoding):
    manifest = recording.with_name("all.md5")
    manifest.write_text(f"{MD5}  Café 1.wav\r\n", encoding=encoding)
    assert Manifests().listing(str(recording)) == manifest


@pytest.mark.parametrize(
    ("name", "listed"),
    [("all.md5", "Café 2.wav"), ("all.md5", "older/Café 1.wav"), ("notes.txt", "Café 1.wav")],
)
def test_other_files_and_other_lists_do_not_count(recording, name, listed):
    namesake = recording.parent / "older" / recording.name
    namesake.parent.mkdir()
    namesake.touch()
    recording.with_name(name).write_text(f"{MD5}  {listed}\n", encoding="utf-8")
    assert Manifests().listing(str(recording)) is None


def test_a_json_manifest_without_checksums_protects_nothing(recording):
    recording.with_name("manifest.json").write_text(json.dumps({"audio": recording.name, "text": "Hello"}))
    assert Manifests().listing(str(recording)) is None
