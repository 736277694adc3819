import json
import re

import pytest

from installers.notices import MODEL_CARD, terms, write_notices


@pytest.fixture
def runtime(tmp_path):
    """With one package from conda-forge and two from PyPI."""
    folder = tmp_path / "runtime"
    record = {"name": "zlib", "version": "1.3", "license": "Zlib", "extracted_package_dir": str(tmp_path)}
    files = {
        "lib/libz.so": "",
        "../info/licenses/LICENSE": "zlib's own words",
        "conda-meta/zlib.json": json.dumps(record | {"files": ["lib/libz.so"]}),
        "site/new-2.dist-info/METADATA": "Name: new\nVersion: 2\nLicense-Expression: GPL-2.0-or-later\n",
        "site/new-2.dist-info/direct_url.json": json.dumps({"url": tmp_path.as_uri()}),
        "site/new.libs/libx264-d6533a8d.so.165": "",
        "site/old-1.dist-info/METADATA": (
            f"Name: old\nVersion: 1\nLicense: {'The whole text. ' * 20}\n"
            "Classifier: License :: OSI Approved :: BSD License\n"
        ),
    }
    for name, text in files.items():
        path = (folder / name).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    write_notices(folder, folder / "site")
    return folder


@pytest.mark.parametrize(
    "line", ["new 2 GPL-2.0-or-later", "old 1 BSD License", "zlib 1.3 Zlib", "new.libs: libx264"]
)
def test_what_is_bundled_is_listed(runtime, line):
    assert line.split() in map(str.split, (runtime / "BUNDLED.txt").read_text().splitlines())


def test_the_texts_of_condas_licences_are_copied(runtime):
    assert (runtime / "licences/zlib/LICENSE").read_text() == "zlib's own words"


def test_records_that_name_the_builders_folders_are_removed(runtime, tmp_path):
    files = [path for path in runtime.rglob("*") if path.is_file()]
    assert [path for path in files if tmp_path.name in path.read_text(encoding="utf-8")] == []


def test_the_terms_begin_with_the_limits_on_the_weights():
    assert "non-commercial" in terms().splitlines()[2]


def test_the_terms_name_every_source_in_the_model_card():
    section = MODEL_CARD.read_text(encoding="utf-8").partition("## Terms")[2]
    sources = [line.split("|")[1].strip() for line in section.splitlines() if line.startswith("| ")][1:]
    assert sources
    assert [source for source in sources if f"- {source} (" not in terms()] == []


def test_every_licence_text_that_the_list_names_is_installed(runtime):
    named = re.findall(r"licences/common/\S+\.txt", (runtime / "BUNDLED.txt").read_text())
    assert named
    assert [name for name in named if not (runtime / name).exists()] == []
