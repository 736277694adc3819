"""Split captions as the COCO tools' PTB tokeniser does, without the Java that it needs."""

import re

_WORD = r"[^\W_]+"
_TOKEN = re.compile(
    rf"""
    (?:[a-z]\.){{2,}} | (?:etc|mr|mrs|dr|vs)\.           # abbreviations keep their stops
    | {_WORD}(?=n't\b) | n't\b | '(?:s|re|ve|ll|d|m)\b  # contractions come apart
    | \d+(?:[.,:]\d+)+(?:-{_WORD})*
    | (?:[od]')?{_WORD}(?:[-/_]{_WORD})*
    | [(){{}}\[\]&%$#@+=*/<>]
    """,
    re.VERBOSE,
)
_JOINED = re.compile(r"\b(can(?=not\b)|gon(?=na\b)|wan(?=na\b)|got(?=ta\b))")
# The COCO tools mean to drop brackets, but look for these names in capitals, and so keep them.
_BRACKETS = dict(zip("(){}[]", ("-lrb-", "-rrb-", "-lcb-", "-rcb-", "-lsb-", "-rsb-"), strict=True))


def tokenise(caption: str) -> str:
    text = _JOINED.sub(r"\1 ", caption.lower().replace("’", "'"))
    return " ".join(_BRACKETS.get(token, token) for token in _TOKEN.findall(text))
