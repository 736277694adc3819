"""When a job can use a sound's stored transcript, and when that transcript must be made again."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from act_core.errors import ModelError
from act_core.library.jobs import JobSettings, Owner
from act_core.model_store.speakers import has_speaker_model
from act_core.model_store.whispers import find_whisper, whisper_name
from act_core.options import SPEECH_SETTINGS, Options
from act_core.timeline import Provenance


def options_to_run(settings: JobSettings, transcript: Provenance | None) -> Options:
    """A job's options, with speech off if the window would only make the stored transcript again.

    The window queues a sound whenever any setting changes. Other owners ask for speech on purpose.
    """
    options = settings.options
    if settings.owner is Owner.WINDOW and transcript and _is_same_speech(options, transcript):
        return replace(options, speech=False, **_speech_settings({}))
    return options


def options_to_renew(options: Options, transcript: Provenance) -> Options:
    """`options` with the speech settings of an outdated transcript, if its Whisper is still installed."""
    if options.speech:
        return options
    try:
        find_whisper(transcript.settings.get("speech_model"), fetch=False)
    except ModelError:
        return options
    stored = _speech_settings(transcript.settings)
    if not has_speaker_model():
        stored |= {"speakers": False, "speaker_count": None}
    return replace(options, speech=True, **stored)


def _speech_settings(stored: Mapping[str, Any]) -> dict[str, Any]:
    """With the default for each that was not stored."""
    return {name: stored.get(name, getattr(Options, name)) for name in SPEECH_SETTINGS}


def _is_same_speech(options: Options, transcript: Provenance) -> bool:
    stored_model = transcript.settings.get("speech_model")
    if not options.speech_model or not stored_model:
        return False
    stored = _speech_settings(transcript.settings) | {"speech_model": options.speech_model}
    is_same_whisper = whisper_name(options.speech_model) == whisper_name(stored_model)
    return is_same_whisper and stored == _speech_settings(vars(options))
