import pytest

from act_core.formats.description import described
from act_core.formats.times import parse_clock
from act_core.formats.topics import keywords_in
from act_core.timeline import Segment, Speech, SpokenWord, Timeline

INTERVIEW = (
    "So, tell me about the cotton mill.",
    "Well, I started at the cotton mill in New Bedford, and Mr. Thornton ran the looms.",
    "Thornton's loom was the loudest. Yeah, people said that, people did.",
    "Then the strike came. Strikes were new to New Bedford, and I'm glad that Ann led it.",
)


def lines(*texts, language="en"):
    return tuple(
        Speech(10 * at, 10 * at + 9, text, language, f"Speaker {at % 2 + 1}") for at, text in enumerate(texts)
    )


def description(speech, *parts):
    return described(Timeline(None, 200, "", "", speech=speech, parts=parts)).description


def test_topics_are_what_is_said_again_in_any_form():
    assert keywords_in(lines(*INTERVIEW)).topics == ("cotton mill", "strike", "looms")


def test_an_adverb_or_a_past_tense_is_no_topic():
    speech = lines("Originally the family removed it.", "Seaweed was removed originally, as family seaweed.")
    assert set(keywords_in(speech).topics) == {"family", "seaweed"}


def test_names_are_whole_and_are_not_the_first_words_of_sentences():
    assert set(keywords_in(lines(*INTERVIEW)).names) == {"New Bedford", "Mr Thornton", "Ann"}


def test_a_word_that_whisper_doubted_is_no_name():
    assert "Ann" not in keywords_in(lines(*INTERVIEW), [SpokenWord(38, 39, " Ann", 0.1)]).names


def test_another_language_has_its_own_common_words():
    speech = lines("Nous avons vu la rivière à Lyon.", "Nous avons aimé les rivières.", language="fr")
    assert keywords_in(speech) == (("rivière",), ("Lyon",))


def test_german_nouns_are_no_names():
    speech = lines("Wir sahen den Hafen mit Anna Weber.", "Der Hafen war leer.", language="de")
    assert keywords_in(speech) == (("Hafen",), ("Anna Weber",))


def test_a_script_without_spaces_has_no_keywords():
    assert keywords_in(lines("今日は晴れです。", "今日は晴れです。", language="ja")) == ((), ())


def test_the_description_joins_the_parts_the_voices_and_the_keywords():
    parts = Segment(0, 80, "People talk", 0.9), Segment(80, 200, "Traffic passes", 0.3)
    assert description(lines(*INTERVIEW[:2]), *parts).text == (
        "0:00 People talk; 1:20 Traffic passes (uncertain). 2 voices, in English. "
        "Topics: cotton mill. Names: New Bedford, Mr Thornton."
    )


def test_voices_are_not_counted_unless_they_were_told_apart():
    speech = (Speech(0, 5, "Bonjour.", "fr"),)
    assert (
        description(speech, Segment(0, 200, "A man speaks", 1)).text
        == "0:00 A man speaks. Speech, in French."
    )


def test_a_stray_line_adds_no_language():
    speech = (*lines(*INTERVIEW), Speech(50, 51, "Ja.", "cy"))
    assert description(speech, Segment(0, 200, "People talk", 1)).languages == ("en",)


@pytest.mark.parametrize(
    ("text", "seconds"), [("65", 65), (" 1:05 ", 65), ("1:05,5", 65.5), ("75:00", 4_500), ("1:02:05", 3_725)]
)
def test_times_are_read_as_people_type_them(text, seconds):
    assert parse_clock(text) == seconds


@pytest.mark.parametrize("text", ["", "soon", "1:75", "-3", "nan", "1:2:3:4"])
def test_anything_else_is_no_time(text):
    with pytest.raises(ValueError, match="minutes and seconds"):
        parse_clock(text)
