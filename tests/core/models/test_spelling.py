import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from act_core.models.spelling import JOINER, capitalised, is_mark, to_text, to_tokens


@pytest.mark.parametrize(
    "text",
    [
        "Archive recording: A dog barks.",
        "DOG - barks, twice (close)",
        "Dog Barks in the Yard",
        "a dog barks",
        "Кот Мурзик",
        "iPhone rings",
        '[SFX] McCoy\'s "TV" plays…',
        "Straße, ÉTÉ; <eos>",
    ],
)
def test_a_caption_keeps_its_capitals_and_punctuation(text):
    assert to_text(to_tokens(text)) == text


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.text("aAbBßİ3.,(-'", min_size=1, max_size=4), max_size=6), st.booleans())
def test_any_words_come_back_as_they_were(words, is_sentence):
    text = " ".join(word for word in words if word != ",")  # a comma always joins the word before it
    assert to_text(to_tokens(text, is_sentence=is_sentence), is_sentence=is_sentence) == text


@pytest.mark.parametrize(
    ("name", "sentence"),
    [("кот Мурзик", "Кот Мурзик"), ("iPhone ring", "iPhone ring"), ("ძაღლი ყეფს", "ძაღლი ყეფს")],
    ids=["a name inside", "a capital inside", "a script that begins no sentence with a capital"],
)
def test_a_name_begins_a_sentence_with_its_own_capitals(name, sentence):
    assert capitalised(name) == sentence


def test_a_plain_sentence_needs_no_marks():
    assert to_tokens("A dog barks, then growls") == ["a", "dog", "barks", ",", "then", "growls"]


def test_capitals_do_not_make_new_words():
    assert [token for token in to_tokens("DOG: Dog, dog") if not is_mark(token)] == ["dog"] * 3


def test_a_typed_joiner_is_a_space():
    assert to_text(to_tokens(f"A{JOINER}dog")) == "A dog"
