import pytest

from act_core.text import decode_text

WESTERN = [
    "Café",
    "Crème brûlée",
    "Tür schlägt zu",
    "¿Qué es eso, señor?",
    "Øl på bordet, blåbær",
    "Hyvää päivää",
    "Città di notte, più forte",
    "Cão a ladrar não pára",
    "Škoda près de la fenêtre",
    "A “loud” bang — £5, 20°C…",
]
OTHER = [
    ("cp1251", "Кто-то громко стучит в деревянную дверь"),
    ("cp1251", "Собака лает"),
    ("cp932", "犬が吠えている"),
    ("cp932", "ドアをノックする音"),
    ("cp1250", "Někdo hlasitě klepe na dřevěné dveře"),
    ("cp1250", "Pes štěká"),
    ("cp1250", "Ktoś głośno puka do drzwi"),
    ("cp1250", "Valaki erősen kopog az ajtón"),
    ("cp1254", "Köpek dışarıda havlıyor"),  # noqa: RUF001
    ("cp936", "一只狗在远处叫"),
    ("cp949", "개가 멀리서 짖는다"),
]
CODE_PAGE_CASES = [*(("cp1252", caption) for caption in WESTERN), *OTHER]


@pytest.mark.parametrize("english_rows", [0, 500])
@pytest.mark.parametrize(("encoding", "caption"), CODE_PAGE_CASES)
def test_one_row_shows_a_tables_code_page(encoding, caption, english_rows):
    english = "C:\\sounds\\take.wav,A dog barks\n" * english_rows
    table = f"path,caption\n{english}a.wav,{caption}\n{english}"
    assert decode_text(table.encode(encoding)) == table


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_unicode_is_read_with_or_without_a_byte_order_mark(encoding):
    for _, caption in CODE_PAGE_CASES:
        table = f"path,caption\na.wav,{caption}\n"
        assert decode_text(table.encode(encoding)) == table


@pytest.mark.parametrize("text", ["", "a", "path,caption"])
def test_ascii_is_unchanged(text):
    assert decode_text(text.encode()) == text


def test_utf_16_that_was_cut_short_keeps_its_whole_characters():
    assert decode_text("Café".encode("utf-16")[:-1]) == "Caf\ufffd"


@pytest.mark.parametrize(
    "captions", [["Sirène de police"], ["Porte fermée", "Città"], ["Tür schlägt zu", "Très près"]]
)
def test_file_names_do_not_make_a_western_table_look_slovene(captions):
    table = "path;caption\r\n" + "".join(f"take_{n}.wav;{text}\r\n" for n, text in enumerate(captions))
    assert decode_text(table.encode("cp1252")) == table
