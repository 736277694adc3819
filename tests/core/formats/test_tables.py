import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from act_core.formats.tables import Row, TableError, read_table

NEEDS = [["file_name"], ["caption"]]
# The accent is inside a word: alone, its byte is a Russian letter as much as a French one.
piece = st.sampled_from(["a", "b", " café ", " ", '"', "'", ",", ";"])
cell = st.lists(piece, min_size=1, max_size=12).map(lambda pieces: " ".join(f"x{''.join(pieces)}".split()))


@given(
    rows=st.lists(st.tuples(cell, cell), max_size=5),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]),
    delimiter=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    above=st.sampled_from([[], [["My sounds"], []]]),
)
def test_a_table_reads_the_same_however_it_was_saved(
    tmp_path_factory, rows, encoding, delimiter, ending, above
):
    path = tmp_path_factory.mktemp("table") / "t.csv"
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator=ending)
    writer.writerows([*above, ["Caption", " File Name"], [], *rows, ["", ""]])
    path.write_bytes(text.getvalue().encode(encoding))
    expected = [{"caption": caption, "file_name": name} for caption, name in rows]
    assert [row.cells for row in read_table(path, needs=NEEDS)] == expected


def test_a_markdown_fence_is_no_row(tmp_path):
    (tmp_path / "t.csv").write_text("```csv\nfile_name,caption\na,b\n```\n")
    assert read_table(tmp_path / "t.csv", needs=NEEDS) == [Row(3, {"file_name": "a", "caption": "b"})]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file_name,caption\na,b\nc,rain, then wind\n", "line 3: it has more cells"),
        ('file_name,caption\na,"b\nc,d\ne,f\n', "line 2: a quotation mark"),
        ("name,text\na,b\n", "no header row"),
        ("file_name,caption,Caption\n", "two columns"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_line(tmp_path, text, message):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(TableError, match=message):
        read_table(tmp_path / "t.csv", needs=NEEDS)
