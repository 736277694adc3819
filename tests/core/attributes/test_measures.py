import numpy as np
import pytest

from act_core.attributes.accumulator import PART_S, AttributeAccumulator, agreed
from act_core.attributes.excerpt import Excerpt
from act_core.attributes.measures import measure
from act_core.attributes.names import in_words
from act_core.audio.acoustics import RATE_HZ, add_reverb
from act_core.ontology import audioset
from act_core.timeline import STEP_S


def times(seconds):
    return np.arange(round(seconds * RATE_HZ)) / RATE_HZ


def hiss(seconds):
    return 0.1 * np.random.default_rng(0).standard_normal(len(times(seconds)))


def knock(hertz=700, gap_s=0.5):
    return np.sin(2 * np.pi * hertz * times(gap_s)) * np.exp(-60 * times(gap_s))


def knocks(count, gap_s=0.5):
    return np.tile(knock(gap_s=gap_s), count)


def chords(progression, bpm, semitones=0, rounds=1):
    beat = times(60 / bpm)
    hertz = [440 * 2 ** ((np.array(chord)[:, None] + semitones - 69) / 12) for chord in progression]
    beats = [np.sin(2 * np.pi * chord * beat).sum(0) * np.exp(-6 * beat) for chord in hertz for _ in range(4)]
    return np.concatenate(beats * rounds) / 5


C_MAJOR = [(48, 64, 67, 72), (53, 65, 69, 72), (55, 62, 67, 71), (48, 64, 67, 72)]
A_MINOR = [(45, 60, 64, 69), (50, 62, 65, 69), (52, 64, 68, 71), (45, 60, 64, 69)]


def excerpt(wave, balance_db=(), **scores):
    """Each score is a number, or has a number for each step."""
    ontology = audioset()
    track = np.zeros((int(np.ceil(len(wave) / RATE_HZ / STEP_S)), len(ontology)), np.float32)
    for label, score in scores.items():
        track[:, ontology.ids.index(ontology.find(label).mid)] = score
    return Excerpt(np.float32(wave), RATE_HZ, track, ontology, np.float32(balance_db))


def attribute(name, wave, **details):
    return measure(excerpt(wave, **details)).get(name)


@pytest.mark.parametrize("count", range(1, 9))
def test_knocks_are_counted(count):
    wave = np.pad(knocks(count), RATE_HZ // 2)
    assert attribute("count", wave + 0.05 * hiss(len(wave) / RATE_HZ)) == count


@pytest.mark.parametrize(
    "wave",
    [
        pytest.param(hiss(4), id="a steady sound"),
        pytest.param(knocks(9), id="too many"),
        pytest.param(np.append(knock(300), knock(3_000)), id="two different sounds"),
        pytest.param(np.append(knocks(2), 0.15 * knock()), id="a faint third"),
        pytest.param(np.append(knock(gap_s=0.1), knock()), id="heel and toe"),
    ],
)
def test_a_doubtful_count_is_absent(wave):
    assert attribute("count", wave) is None


def test_syllables_are_not_counted():
    assert attribute("count", knocks(3), speech=0.9) is None


@pytest.mark.parametrize(("count", "repetition"), [(1, "single"), (2, "repeated"), (20, "repeated")])
def test_repetition(count, repetition):
    assert attribute("repetition", knocks(count)) == repetition


@pytest.mark.parametrize(("gap_s", "pace"), [(0.2, "fast"), (0.5, None), (1.1, "slow")])
def test_pace(gap_s, pace):
    assert attribute("pace", knocks(5, gap_s)) == pace


@pytest.mark.parametrize(
    ("gains_db", "course"),
    [
        ([-20, 0], "rising"),
        ([0, -20], "fading"),
        ([0, 0], "steady"),
        ([-20, 0, -20], None),
        ([-20] * 9 + [0] * 9, None),
    ],
)
def test_level(gains_db, course):
    gain = 10 ** (np.interp(times(4), np.linspace(0, 4, len(gains_db)), gains_db) / 20)
    assert attribute("level", gain * hiss(4)) == course


@pytest.mark.parametrize(("hertz", "pitch"), [(90, "low"), (800, None), (4_000, "high")])
def test_pitch(hertz, pitch):
    assert attribute("pitch", knock(hertz)) == pitch


def test_knocks_are_dry_until_they_are_in_a_hall():
    wave = np.pad(knocks(2), (0, 2 * RATE_HZ))
    in_hall = add_reverb(wave, 2, 1.5, np.random.default_rng(0))
    assert [attribute("space", one, knock=0.9) for one in (wave, in_hall)] == ["dry", "echoing"]


def test_a_bell_that_rings_on_is_not_an_echo():
    assert attribute("space", np.sin(3_000 * times(3)) * np.exp(-3 * times(3)), bell=0.9) is None


@pytest.mark.parametrize(
    ("balance_db", "movement"),
    [
        (np.linspace(-12, 12, 30), "left to right"),
        (np.linspace(12, -12, 30), "right to left"),
        (np.linspace(-12, 0, 30), None),
        (np.repeat([-12, 12], 15), None),
    ],
)
def test_movement(balance_db, movement):
    assert attribute("movement", hiss(3), balance_db=balance_db) == movement


@pytest.mark.parametrize(("loud_steps", "background"), [(range(6, 10), "Rain"), (range(8, 16), None)])
def test_a_sound_is_in_the_background_only_if_it_goes_on_around_a_louder_one(loud_steps, background):
    is_loud = np.isin(np.arange(16), loud_steps)
    wave = hiss(16 * STEP_S) * np.where(is_loud, 5, 1).repeat(len(times(STEP_S)))
    assert attribute("background", wave, rain=np.where(is_loud, 0.2, 0.6), bark=0.8 * is_loud) == background


def test_a_sound_that_swells_is_not_its_own_background():
    is_loud = np.isin(np.arange(16), range(6, 10))
    wave = hiss(16 * STEP_S) * np.where(is_loud, 5, 1).repeat(len(times(STEP_S)))
    assert attribute("background", wave, insect=0.8, buzz=np.where(is_loud, 0.5, 0.4)) is None


@pytest.mark.parametrize("bpm", [84, 100, 128, 140])
def test_tempo(bpm):
    assert attribute("tempo_bpm", chords(C_MAJOR, bpm)[: -RATE_HZ // 4], music=0.9) == bpm


def test_a_loop_of_one_bar_has_a_tempo():
    assert attribute("tempo_bpm", chords(C_MAJOR[:1], 126), music=0.9) == 126


@pytest.mark.parametrize(
    ("progression", "semitones", "key"),
    [
        (C_MAJOR, 0, "C major"),
        (C_MAJOR, -2, "Bb major"),
        (A_MINOR, 0.4, "A minor"),
        (C_MAJOR[:1] * 4, 0, None),
    ],
)
def test_key(progression, semitones, key):
    assert attribute("key", chords(progression, 120, semitones), music=0.9) == key


@pytest.mark.parametrize("sound", [excerpt(hiss(10), music=0.9), excerpt(chords(C_MAJOR, 120), alarm=0.9)])
def test_only_music_with_a_beat_and_notes_has_a_tempo_and_a_key(sound):
    assert measure(sound).keys().isdisjoint({"tempo_bpm", "key"})


@pytest.mark.parametrize("wave", [np.zeros(RATE_HZ), np.ones(RATE_HZ), np.ones(1), np.zeros(0)])
def test_silence_has_no_attributes(wave):
    assert measure(excerpt(wave)) == {}


@pytest.mark.parametrize("samples", [2, 100, 600])
def test_a_click_is_single(samples):
    assert attribute("repetition", hiss(1)[:samples], music=0.9) == "single"


def long_attributes(*waves, **scores):
    accumulator = AttributeAccumulator()
    for wave in waves:
        accumulator.add(excerpt(wave, **scores))
    return agreed(accumulator.parts())


def test_a_long_stretch_has_what_its_parts_agree_on():
    steps = np.pad(knocks(8, gap_s=4), (0, RATE_HZ))
    assert len(steps) > PART_S * RATE_HZ
    assert long_attributes(steps, steps) == {"repetition": "repeated", "pace": "slow", "space": "dry"}


def test_steady_parts_at_different_levels_are_not_steady_together():
    assert long_attributes(hiss(31), hiss(31) / 4).get("level") is None


def test_music_that_changes_key_keeps_only_its_tempo():
    attributes = long_attributes(*(chords(C_MAJOR, 120, shift, rounds=4) for shift in (0, 3)), music=0.9)
    assert (attributes.get("tempo_bpm"), attributes.get("key")) == (120, None)


def test_attributes_in_words():
    attributes = {"loudness_lufs": -14.0, "background": "Waves, surf", "count": 3, "pitch": "low"}
    assert list(in_words(attributes).values()) == [
        "three times",
        "low-pitched",
        "waves in the background",
        "-14.0 LUFS",
    ]
