"""Seeded damage to what our own parsers read. Only our own errors may come of it."""

import json
import shutil
from contextlib import suppress

import numpy as np
import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from act_core import Captioner, CaptionerError
from act_core.formats.tables import read_table
from act_core.model_store.folder import save_model
from act_core.model_store.model import Model, ModelConfig
from act_core.models.config import ActConfig, DecoderConfig
from act_core.models.vocabulary import END, START, Vocabulary
from act_core.models.writer import CaptionWriter
from act_core.ontology import Ontology, audioset

fuzz = settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
splices = st.lists(
    st.tuples(st.integers(0, 400), st.integers(0, 4), st.binary(max_size=4)), min_size=1, max_size=4
)
values = st.sampled_from(
    [None, True, -1, 0, 1, 2, 3, 7, 64, 8_192, 10**30, 1e300, "", "tag", "whisper", [], [1], {}, [{}]]
)
TABLE = b'file_name;caption;tags;reviewed\r\ndog.wav;"A dog; barks";Bark;yes\r\nstorm.wav;Rain;;no\r\n'


def spliced(data, damage):
    for at, lost, junk in damage:
        start = at % len(data)
        data = (data[:start] + junk + data[start + lost :]) or b" "
    return data


def places(tree):
    """Each value of a JSON document, as its container and its key. Of a list, the first three."""
    children = tree.items() if isinstance(tree, dict) else enumerate(tree[:3])
    for key, value in children:
        yield tree, key
        if isinstance(value, dict | list):
            yield from places(value)


@pytest.fixture(scope="module")
def small_model(tmp_path_factory):
    torch.manual_seed(0)
    decoder = DecoderConfig(bridge="tag", width=8, depth=1, heads=2, feed_forward=8)
    config = ModelConfig(tagger=ActConfig(width=8, depth=1, heads=2), decoder=decoder)
    classes = Ontology(list(audioset())[:20])
    writer = CaptionWriter(decoder, classes.ids, Vocabulary([START, END, "dog", "barks"]))
    model = Model(config, classes, writer)
    folder = tmp_path_factory.mktemp("fuzz") / "model"
    save_model(model, folder, card="# Small")
    assert caption_a_tone(folder).caption
    return folder


def caption_a_tone(folder):
    return Captioner(folder).caption(np.sin(np.arange(8_000)), rate_hz=16_000, max_words=3)


@fuzz
@given(
    st.sampled_from(["config.json", "config.json", "classes.json", "vocabulary.json"]),
    st.integers(0, 99),
    values,
)
def test_a_model_with_a_wrong_value_works_or_is_refused(small_model, tmp_path, name, at, value):
    folder = shutil.copytree(small_model, tmp_path / "model", dirs_exist_ok=True)
    tree = json.loads((folder / name).read_text())
    choices = list(places(tree))
    parent, key = choices[at % len(choices)]
    parent[key] = value
    (folder / name).write_text(json.dumps(tree))
    with suppress(CaptionerError):
        assert caption_a_tone(folder).caption


@fuzz
@given(st.sampled_from(["config.json", "classes.json", "tagger.safetensors", "decoder.safetensors"]), splices)
def test_a_model_with_damaged_bytes_works_or_is_refused(small_model, tmp_path, name, damage):
    folder = shutil.copytree(small_model, tmp_path / "model", dirs_exist_ok=True)
    (folder / name).write_bytes(spliced((folder / name).read_bytes(), damage))
    with suppress(CaptionerError):
        assert caption_a_tone(folder).caption


@fuzz
@given(splices, st.sampled_from([b"", b"\xff\xfe", b"\x1f\x8b", b'"', b"x" * 140_000]))
def test_a_damaged_table_is_read_or_refused(library, tmp_path, damage, start):
    path = tmp_path / "table.csv"
    path.write_bytes(start + spliced(TABLE, damage))
    with suppress(CaptionerError):
        assert all("file_name" in row.cells for row in read_table(path, needs=[["file_name"]]))
        assert all(change.path for change in library.corrections.plan(path))
