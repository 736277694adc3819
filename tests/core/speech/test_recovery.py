"""What is done when Whisper skips, loops or doubts, with a stand-in that does so on demand."""

from dataclasses import replace

import numpy as np
import pytest

from act_core.options import Options
from act_core.speech import RATE_HZ, passages, transcription
from act_core.speech.lines import to_lines
from act_core.speech.passages import find_passages
from act_core.speech.transcription import Transcriber
from act_core.speech.voice import Clarity, Span
from act_core.speech.whisper import Transcription, Word


class CountingWhisper:
    """Each sample holds its own time, and each span of voice says its number."""

    is_multilingual = False
    is_live = False

    def __init__(self, voice, spoil):
        self._voice = voice
        self._spoil = spoil

    def transcribe(self, wave, language, **_):
        start_s = float(wave[0])
        heard = Span(start_s - 0.01, float(wave[-1]) + 0.01)
        words = [
            Word(span.start - start_s, span.end - start_s, f" {number}", language)
            for number, span in enumerate(self._voice)
            if span.overlap(heard) == span
        ]
        return self._spoil(Transcription(words, log_probability=-0.2, no_speech_probability=0.1))


@pytest.fixture
def transcribe(monkeypatch):
    def run(voice, spoil=lambda result: result, *, clarity=Clarity.CLEAR):
        def find_voice(wave, start_s):
            heard = Span(start_s, start_s + len(wave) / RATE_HZ)
            return [part for span in voice if (part := span.overlap(heard)).duration > 0]

        def read(start_s, end_s):
            return np.arange(round(start_s * RATE_HZ), round(end_s * RATE_HZ)) / RATE_HZ

        monkeypatch.setattr(passages, "find_voice", find_voice)
        monkeypatch.setattr(transcription, "clarity_of", lambda _: clarity)
        transcriber = Transcriber(CountingWhisper(voice, spoil), Options())
        found = find_passages(read, Span(0, voice[-1].end + 1), lambda _: None)
        return list(to_lines(word for passage in found for word in transcriber.transcribe(passage)))

    return run


def speak(count, pause_s):
    return [Span(1 + n * (1 + pause_s), 2 + n * (1 + pause_s)) for n in range(count)]


def numbers_in(lines):
    return [int(word) for line in lines for word in line.text.split()]


def doubt(result):
    return replace(result, log_probability=-1.5, no_speech_probability=0.8)


@pytest.mark.parametrize("pause_s", [0.13, 0.9, 4.3])
def test_a_long_recording_loses_and_doubles_no_word(transcribe, pause_s):
    assert numbers_in(transcribe(speak(250, pause_s))) == list(range(250))


@pytest.mark.parametrize("kept", [slice(3), slice(2, None), slice(None, None, 2)])
def test_words_that_whisper_skips_are_heard_again(transcribe, kept):
    def skip(result):
        return replace(result, words=result.words[kept] or result.words)

    assert numbers_in(transcribe(speak(9, 0.5), skip)) == list(range(9))


def test_speech_that_the_last_word_is_stretched_over_is_heard_again(transcribe):
    def stop_early(result):
        first, *others = result.words
        return replace(result, words=[first._replace(end=others[0].end)]) if others else result

    assert numbers_in(transcribe(speak(3, 0.2), stop_early)) == [0, 1, 2]


def test_a_search_that_loops_is_run_again_on_the_parts(transcribe):
    def loop(result):
        if len(result.words) <= 2:
            return result
        return replace(result, words=50 * result.words[:1], is_repetitive=True)

    assert numbers_in(transcribe(speak(9, 0.5), loop)) == list(range(9))


def test_a_repeat_that_is_given_the_wrong_time_is_not_doubled(transcribe, monkeypatch):
    def misplace(result):
        if len(result.words) < 3:
            return result
        first, second, third = result.words
        misplaced = second._replace(start=third.start, end=third.start)
        return replace(result, words=[first, misplaced, third], is_repetitive=True)

    monkeypatch.setattr(passages.Passage, "pauses", [])
    assert numbers_in(transcribe(speak(3, 0.5), misplace)) == [0, 1, 2]


def test_calls_are_kept_though_their_pauses_make_whisper_doubt_them(transcribe):
    def doubt_many(result):
        return replace(result, no_speech_probability=0.7) if len(result.words) > 3 else result

    assert numbers_in(transcribe(speak(9, 1.5), doubt_many, clarity=Clarity.BRIEF)) == list(range(9))


def test_a_doubted_voice_is_marked_as_unclear(transcribe):
    [line] = transcribe([Span(2, 25)], doubt)
    assert line.text == "[unclear]"
    assert line.start == 2
    assert line.end == 25


def test_only_the_doubted_part_of_a_passage_is_unclear(transcribe):
    def doubt_the_second(result):
        return doubt(result) if any(word.text == " 1" for word in result.words) else result

    assert [line.text for line in transcribe(speak(3, 1), doubt_the_second)] == ["0", "[unclear]", "2"]


def test_a_doubted_noise_leaves_nothing(transcribe):
    assert transcribe(speak(3, 1), doubt, clarity=Clarity.DOUBTFUL) == []


@pytest.mark.parametrize(("no_speech_probability", "expected"), [(0.15, [0]), (0.5, [])])
def test_a_call_in_noise_is_kept_and_a_snatch_of_song_is_not(transcribe, no_speech_probability, expected):
    def hesitate(result):
        return replace(result, log_probability=-0.9, no_speech_probability=no_speech_probability)

    assert numbers_in(transcribe(speak(1, 1), hesitate, clarity=Clarity.BRIEF)) == expected


@pytest.mark.parametrize(("pause_s", "expected"), [(5, [0, 1]), (20, [0])])
def test_a_doubtful_call_is_kept_only_soon_after_speech(transcribe, pause_s, expected):
    def hesitate_at_the_second(result):
        return replace(result, log_probability=-0.9) if result.words[0].text == " 1" else result

    lines = transcribe(speak(2, pause_s), hesitate_at_the_second, clarity=Clarity.DOUBTFUL)
    assert numbers_in(lines) == expected


def test_a_shout_that_the_detector_doubts_is_kept_if_whisper_is_sure(transcribe):
    assert numbers_in(transcribe(speak(3, 1), clarity=Clarity.DOUBTFUL)) == [0, 1, 2]
