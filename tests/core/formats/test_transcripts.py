from dataclasses import replace

import docx
import pytest
from fake_library import named
from transcripts import store_transcript, transcript

from act_core import Segment, Timeline
from act_core.formats.guesses import WrittenSegment
from act_core.formats.transcripts import to_text, to_voiced_vtt

SEGMENTS = (Segment(0, 7, "A man speaks", 1), WrittenSegment(7.9, 9, "Big Ben strikes", 1))
TIMELINE = Timeline("tapes/side A.wav", 12, "builtin", "", segments=SEGMENTS, speech=transcript()[0])


def test_text_has_a_paragraph_for_each_turn():
    assert to_text(TIMELINE, {}, sounds=False).split("\n\n") == [
        "side A.wav",
        "[00:00:00] Speaker 1: Where did you grow up?",
        "[00:00:02] Speaker 2: We lived behind the old mill in Lodge until the war.",
        "[00:00:08] Speaker 3: Is the old mill still there?\n",
    ]


def test_sounds_are_told_on_request_with_a_persons_capitals():
    assert to_text(TIMELINE, {}, sounds=True).split("\n\n")[3] == "[00:00:08] [Big Ben strikes]"


def test_each_cue_has_its_voice_and_no_name_is_markup():
    line = replace(TIMELINE.speech[0], speaker="A & <B>", text="1 < 2 --> 3")
    assert to_voiced_vtt(replace(TIMELINE, speech=(line,)), sounds=False) == (
        "WEBVTT\n\n00:00:00.000 --> 00:00:02.500\n<v A &amp; &lt;B&gt;>1 &lt; 2 --&gt; 3\n\n"
    )


def test_a_docx_opens_with_its_turns(library, tmp_path):
    storm = named(library, "storm.wav").id
    store_transcript(library, storm, [("Józef", "Łódź & <more>")])
    assert library.export([storm], "docx", tmp_path) == []
    paragraphs = docx.Document(tmp_path / "storm.transcript.docx").paragraphs
    assert [paragraph.text for paragraph in paragraphs] == ["storm.wav", "[00:00:00] Józef: Łódź & <more>"]


def test_a_docx_is_not_printed(library, cli):
    status, _, errors = cli("export", "--format", "docx", "--query", "name:storm")
    assert status == 2
    assert "give --output" in errors


@pytest.mark.parametrize("title", ["Nets", 300 * "n"])
def test_a_transcript_names_its_recording_and_its_rights(library, tmp_path, title):
    storm = named(library, "storm.wav").id
    store_transcript(library, storm)
    library.edits.edit([storm], fields={"rights": "Closed until 2040", "title": title, "Donor": "Lee"})
    head = f"{title}\nRights: Closed until 2040\nFile: storm.wav"
    assert "".join(library.exports.render([storm], "text")).split("\n\n")[0] == head
    library.export([storm], "docx", tmp_path)
    assert (
        "\n".join(one.text for one in docx.Document(tmp_path / "storm.transcript.docx").paragraphs[:2])
        == head
    )
