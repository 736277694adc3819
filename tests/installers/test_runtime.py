import sys

import pytest

from installers.runtime import files_naming


def test_a_build_folder_is_found_in_scripts_and_libraries(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/pip").write_text("#!/home/me/build/bin/python\n")
    (tmp_path / "libcrypto.so").write_bytes(b"\x7fELF\xff\0/home/me/build/ssl\0")
    (tmp_path / "libz.so").write_bytes(b"\x7fELF\xff\0/usr/ssl\0")
    assert files_naming("/home/me/build", tmp_path) == [tmp_path / "bin/pip", tmp_path / "libcrypto.so"]


@pytest.mark.skipif(sys.platform == "win32", reason="links need rights on Windows")
def test_a_build_folder_is_found_in_a_link(tmp_path):
    (tmp_path / "python").symlink_to("/home/me/build/bin/python3")
    assert files_naming("/home/me/build", tmp_path) == [tmp_path / "python"]
