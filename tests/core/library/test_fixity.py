import hashlib
import os

import mutagen.flac
from fake_library import DOG, fill, record_tone

from act_core.library.fixity import Verdict, recorded_checksums


def verdicts(library):
    return [finding.verdict for finding in library.fixity.check(library.ids())]


def test_a_wavs_audio_checksum_is_the_md5_of_its_data_chunk(library, drive):
    data = (drive / "dog.wav").read_bytes()[44:]
    assert recorded_checksums(library.database, 1).audio_md5 == hashlib.md5(data).hexdigest()


def test_a_flipped_bit_is_reported_even_after_a_scan_until_it_is_accepted(library, drive):
    file = drive / "dog.wav"
    status, data = file.stat(), bytearray(file.read_bytes())
    data[1_000] ^= 1
    file.write_bytes(data)
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    (drive / "storm.wav").unlink()
    fill(library, drive)
    assert verdicts(library) == [Verdict.AUDIO, Verdict.INTACT, Verdict.MISSING]
    library.fixity.accept([1])
    assert verdicts(library)[0] is Verdict.INTACT


def test_changed_metadata_is_named(library, drive):
    fill(library, file := record_tone(drive / "a.flac", DOG, format="FLAC"))
    tagged = mutagen.flac.FLAC(file)
    tagged["TITLE"] = "Nets"
    tagged.save()
    [finding] = library.fixity.check(library.ids_at(file))
    assert str(finding) == "the audio is intact, but Vorbis TITLE changed"


def test_a_file_that_changed_before_its_audio_had_a_checksum_is_not_intact(library, drive):
    library.database.rows("DELETE FROM fixity")
    record_tone(drive / "dog.wav", DOG, 2)
    assert verdicts(library) == [Verdict.CHANGED, Verdict.INTACT, Verdict.INTACT]


def test_a_manifest_has_paths_from_its_own_folder(library, drive):
    fill(library, file := record_tone(drive / "50%.wav", DOG, 3))
    library.fixity.save_manifest(library.ids_at(file), manifest := drive.parent / "manifest-sha256.txt")
    assert manifest.read_text() == f"{hashlib.sha256(file.read_bytes()).hexdigest()}  drive/50%25.wav\n"
