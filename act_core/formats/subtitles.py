"""Subtitles: spoken lines, and sounds in brackets between them."""

import heapq
import html
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from act_core.formats.cues import LINGER_S, LONGEST_S, Cue, in_sequence, with_reading_time, with_sustained
from act_core.formats.line_breaks import COLUMNS, cue_texts
from act_core.formats.times import timestamp
from act_core.formats.told_sounds import ToldSound, told_sounds
from act_core.timeline import Speech, Timeline

# SRT has no escapes, so the brackets that players take for markup are replaced.
_SRT_BRACKETS = str.maketrans("<>{}", "\u2039\u203a()")


def to_srt(timeline: Timeline) -> str:
    return "".join(
        f"{number}\n{timestamp(cue.start, ',')} --> {timestamp(cue.end, ',')}\n"
        f"{cue.text.translate(_SRT_BRACKETS)}\n\n"
        for number, cue in enumerate(cues(timeline), start=1)
    )


def to_vtt(timeline: Timeline) -> str:
    return "WEBVTT\n\n" + "".join(
        f"{timestamp(cue.start)} --> {timestamp(cue.end)}\n{html.escape(cue.text, quote=False)}\n\n"
        for cue in cues(timeline)
    )


def cues(timeline: Timeline) -> list[Cue]:
    """The cues in order, with no overlap. One may be delayed or merged, but none is dropped."""
    sounds = list(told_sounds(timeline))
    onsets = [cue for sound in sounds if not sound.is_continuation for cue in _sound_cues(sound)]
    music = [Cue(sound.start, sound.end, _sound_cues(sound)[0].text) for sound in sounds if sound.is_music]
    wanted = heapq.merge(onsets, _speech_cues(timeline.speech), key=lambda cue: cue.start)
    return with_sustained(with_reading_time(in_sequence(wanted)), music)


def _speech_cues(speech: Sequence[Speech]) -> Iterator[Cue]:
    """If several people speak, each is named as their turn begins."""
    has_several_speakers = len({line.speaker for line in speech} - {None}) > 1
    speaker = None
    for line in speech:
        begins_turn = has_several_speakers and line.speaker not in (None, speaker)
        speaker = line.speaker
        text = f"{speaker}: {line.text}" if begins_turn else line.text
        for number, cue in enumerate(_share_time(cue_texts(text), line.start, line.end)):
            yield replace(cue, end=cue.end + LINGER_S, begins_turn=begins_turn and number == 0)


def _sound_cues(sound: ToldSound) -> list[Cue]:
    template = "[♪ {}]" if sound.is_music else "[{}]"
    texts = [template.format(text) for text in cue_texts(sound.text, COLUMNS - len(template.format("")))]
    end_s = min(max(sound.told_at, sound.end), sound.told_at + len(texts) * LONGEST_S)
    return [replace(cue, is_sound=True) for cue in _share_time(texts, sound.told_at, end_s)]


def _share_time(texts: Sequence[str], start_s: float, end_s: float) -> list[Cue]:
    """Consecutive cues, each with time in proportion to its length."""
    lengths = [0, *accumulate(map(len, texts))]
    times = [start_s + (end_s - start_s) * length / max(1, lengths[-1]) for length in lengths]
    return [Cue(start, end, text) for (start, end), text in zip(pairwise(times), texts, strict=True)]
