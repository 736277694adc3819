"""When a job can use a sound's stored transcript, and when that transcript must be made again."""

from dataclasses import replace

from act_core.errors import ModelError
from act_core.library.jobs import JobSettings, Owner
from act_core.model_store.whispers import find_whisper, whisper_name
from act_core.options import Options
from act_core.timeline import Provenance


def options_to_run(settings: JobSettings, transcript: Provenance | None) -> Options:
    """A job's options, with speech off if the window would only make the stored transcript again.

    The window queues a sound whenever any setting changes. Other owners ask for speech on purpose.
    """
    options = settings.options
    if settings.owner is Owner.WINDOW and transcript and _is_same_speech(options, transcript):
        return replace(options, speech=False, speech_model=None, language=None, translate=False)
    return options


def options_to_renew(options: Options, transcript: Provenance) -> Options:
    """`options` with the speech settings of an outdated transcript, if its Whisper is still installed."""
    if options.speech:
        return options
    try:
        find_whisper(transcript.settings.get("speech_model"), fetch=False)
    except ModelError:
        return options
    return replace(
        options,
        speech=True,
        speech_model=transcript.settings.get("speech_model"),
        language=transcript.settings.get("language"),
        translate=transcript.settings.get("translate", False),
    )


def _is_same_speech(options: Options, transcript: Provenance) -> bool:
    stored_model = transcript.settings.get("speech_model")
    if not options.speech_model or not stored_model:
        return False
    return (
        whisper_name(options.speech_model) == whisper_name(stored_model)
        and options.language == transcript.settings.get("language")
        and options.translate == transcript.settings.get("translate")
    )
