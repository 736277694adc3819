"""Transcripts for tests, in which each word takes half a second."""

from dataclasses import replace

from act_core.timeline import Provenance, Speech, SpokenWord, Stage

WORD_S = 0.5
INTERVIEW = (
    ("Speaker 1", "Where did you grow up?"),
    ("Speaker 2", "We lived behind the old"),
    ("Speaker 2", "mill in Lodge* until the war."),
    ("Speaker 3", "Is the old mill still there?"),
)


def transcript(script=INTERVIEW):
    """The lines and their words. A word with a star is doubtful."""
    lines, words = [], []
    for speaker, text in script:
        start_s = len(words) * WORD_S
        for word in text.split():
            times = len(words) * WORD_S, (len(words) + 1) * WORD_S
            words.append(SpokenWord(*times, f" {word.replace('*', '')}", 0.2 if "*" in word else 0.9))
        lines.append(Speech(start_s, words[-1].end, text.replace("*", ""), "en", speaker))
    return tuple(lines), tuple(words)


def store_transcript(library, sound, script=INTERVIEW):
    """As if the sound had been captioned again, with speech."""
    speech, words = transcript(script)
    timeline = library.records.stages.timeline(sound)
    provenance = {**timeline.provenance, Stage.SPEECH: Provenance("whisper", "weights", {})}
    with library.database.transaction():
        library.records.stages.store(
            sound, replace(timeline, speech=speech, words=words, provenance=provenance), ""
        )
        library.records.index(sound)
