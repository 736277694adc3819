import pytest
import torch

from act_core.captioning.constraints import REPEAT_PENALTY, tag_constraints
from act_core.models.vocabulary import END, START, Vocabulary

VOCABULARY = Vocabulary([START, END, "a", "and", "dog", "dogs", "barks", "barking", "man", "speaks", "rain"])
BANNED = torch.inf


@pytest.mark.parametrize(
    ("said", "penalties"),
    [
        ("", {END: BANNED}),
        ("rain and", {END: BANNED, "rain": REPEAT_PENALTY}),
        ("dog barks", dict.fromkeys(["dog", "dogs", "barks", "barking"], REPEAT_PENALTY)),
        ("a man speaks and a man", {"speaks": BANNED, "man": REPEAT_PENALTY}),
        ("rain and rain", {"rain": REPEAT_PENALTY}),
    ],
    ids=["empty", "dangling", "other forms", "a repeated pair", "said twice, before a function word"],
)
def test_only_the_words_that_would_spoil_a_caption_are_penalised(said, penalties):
    tokens = torch.tensor([VOCABULARY.encode(said.split())[:-1]])
    log_probs = torch.zeros(1, len(VOCABULARY))
    for constraint in tag_constraints(VOCABULARY, tokens.device):
        constraint(tokens, log_probs)
    by_word = zip(VOCABULARY.words, log_probs[0].tolist(), strict=True)
    assert {word: -log_prob for word, log_prob in by_word if log_prob and word != START} == penalties
