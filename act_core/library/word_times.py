"""Give the words of an edited text the times of the words that they stand for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import pairwise

from act_core.formats.time_index import TimeIndex
from act_core.timeline import Speech, SpokenWord

DOUBTFUL_PROBABILITY = 0.5
SHORTEST_LINE_S = 0.1

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, Japanese and Chinese
_TOKEN = re.compile(f"[{_UNSPACED}]|[^\\s{_UNSPACED}]+")


@dataclass(frozen=True)
class Token:
    """A word of a text, or a character in a script without spaces."""

    first: int  # its place in the text
    text: str
    start: float
    end: float
    is_doubtful: bool = False


def tokens_of(line: Speech, spoken: TimeIndex[SpokenWord]) -> list[Token]:
    """Where the model's words are not known, the line's time is shared out evenly."""
    heard = [
        Token(
            0,
            match[0],
            max(word.start, line.start),
            min(word.end, line.end),
            word.probability < DOUBTFUL_PROBABILITY,
        )
        for word in spoken.during(line)
        for match in _TOKEN.finditer(word.text)
    ]
    return _aligned(line.text, heard, line.start, line.end)


def edited_lines(
    texts: Sequence[str], origins: Sequence[int], lines: Sequence[Speech], spoken: TimeIndex[SpokenWord]
) -> list[Speech]:
    """A line for each text. Its origin is the index of the line that it began as, or was split from.

    Only the lines between which words may have moved are timed again together.
    """

    def is_boundary(index: int) -> bool:
        origin = origins[index]
        keeps_first_word = texts[index].split()[:1] == lines[origin].text.split()[:1]
        keeps_last_word = texts[index - 1].split()[-1:] == lines[origin - 1].text.split()[-1:]
        return origin > origins[index - 1] and (keeps_first_word or keeps_last_word)

    cuts = [(index, origins[index]) for index in range(1, len(texts)) if is_boundary(index)]
    return [
        line
        for (first, first_line), (stop, stop_line) in pairwise([(0, 0), *cuts, (len(texts), len(lines))])
        for line in retimed(texts[first:stop], lines[first_line : max(stop_line, first_line + 1)], spoken)
    ]


def retimed(texts: Sequence[str], lines: Sequence[Speech], spoken: TimeIndex[SpokenWord]) -> list[Speech]:
    """A line for each of the texts that `lines` were edited, split or joined into."""
    if len(texts) == len(lines) == 1:
        return [replace(lines[0], text=texts[0])]
    old = [token for line in lines for token in tokens_of(line, spoken)]
    tokens = iter(_aligned("\n".join(texts), old, lines[0].start, lines[-1].end))
    index = TimeIndex(lines)
    result: list[Speech] = []
    for text in texts:
        own = [next(tokens) for _ in _TOKEN.finditer(text)]
        reached_s = result[-1].end if result else lines[0].start
        start_s, end_s = (own[0].start, own[-1].end) if own else (reached_s, reached_s)
        if result:  # lines are kept in order of their start
            start_s = max(start_s, result[-1].start + SHORTEST_LINE_S)
        timed = Speech(round(start_s, 3), round(max(end_s, start_s + SHORTEST_LINE_S), 3), text, "")
        source = index.most_during(timed) or lines[0]
        result.append(
            source
            if source.text == text and source not in result[-1:]
            else replace(timed, language=source.language)
        )
    return result


def _aligned(text: str, old: Sequence[Token], start_s: float, end_s: float) -> list[Token]:
    """A token that is new takes its share of the time of those that it replaces, or of the gap it fills."""
    new = list(_TOKEN.finditer(text))
    matcher = SequenceMatcher(
        None, [_plain(token.text) for token in old], [_plain(match[0]) for match in new]
    )
    tokens = []
    for change, old_first, old_stop, first, stop in matcher.get_opcodes():
        if change == "equal":
            pairs = zip(old[old_first:old_stop], new[first:stop], strict=True)
            tokens += [replace(token, first=match.start(), text=match[0]) for token, match in pairs]
        elif change != "delete":
            if change == "replace":
                from_s, to_s = old[old_first].start, old[old_stop - 1].end
            else:
                from_s = old[old_first - 1].end if old_first else start_s
                to_s = max(from_s, old[old_stop].start if old_stop < len(old) else end_s)
            times = [from_s + (to_s - from_s) * number / (stop - first) for number in range(stop - first + 1)]
            shares = zip(new[first:stop], pairwise(times), strict=True)
            tokens += [Token(match.start(), match[0], *share) for match, share in shares]
    return tokens


def _plain(token: str) -> str:
    return re.sub(r"\W", "", token.casefold())
