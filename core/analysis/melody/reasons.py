"""Why the model judged a note as it did, in a musician's words.

Each aspect of the music is blanked in turn, in the note and its neighbours, by giving it the values
that are usual in the passage. The aspects that the verdict depends on most are then described.
"""

import numpy as np

from particella.core.analysis.melody.features.table import features
from particella.core.analysis.melody.graph import Graph, graph_of
from particella.core.analysis.melody.model import log_odds_of
from particella.core.analysis.melody.network import Network
from particella.core.analysis.melody.notes import pitched_notes
from particella.core.analysis.melody.profiles import voice_profiles
from particella.core.analysis.melody.weights import MelodyModel, shipped_model
from particella.core.model.as_written import main_notes_as_written
from particella.core.model.score import Score
from particella.core.support.arrays import Floats, Ints, Mask

PROFILE_NOTES, PASSAGE_NOTES = 6000, 400  # on each side of the note
NEIGHBOURS = 4  # on each side, along its line
CHORDAL = 1.3  # notes to an onset
LEAST_LOG_ODDS = 0.3
ENTRY_SECONDS = 2.0  # for so long a voice is new, if it rested as long before


def melody_reasons(score: Score, note: int, model: MelodyModel | None = None) -> list[str]:
    """Up to three phrases, the weightiest first. One that tells against the verdict starts with "but"."""
    if score.written_end[note] > score.written_onset[note]:  # the model has judged it as it is written
        score, played_note = main_notes_as_written(score)
        note = int(np.argmax(played_note == note))
    if score.is_drum[note]:
        return ["drums are never melody"]
    start = max(note - PROFILE_NOTES, 0)
    around = np.zeros(len(score), dtype=bool)
    around[start : note + PROFILE_NOTES] = True
    notes, rows = pitched_notes(score.select(around))
    place = rows[np.count_nonzero(~score.is_drum[start:note])]
    first = max(place - PASSAGE_NOTES, 0)
    graph = graph_of(notes[first : place + PASSAGE_NOTES])
    row = int(np.argmax(graph.source == place - first))
    line = _line_through(graph, row)

    network = Network((model or shipped_model()).weights)
    log_odds, effects = _effects(network, graph, voice_profiles(notes), row, line)
    sign = 1 if log_odds > -1.5 else -1  # a doubled tune shares its probability among the voices
    ranked = sorted(effects, key=lambda aspect: -sign * effects[aspect])
    words = _descriptions(graph, row, line)
    reasons = [words[aspect] for aspect in ranked[:2]]
    if -sign * effects[ranked[-1]] > max(sign * effects[ranked[2]], LEAST_LOG_ODDS):
        reasons.append(f"but {words[ranked[-1]]}")
    elif sign * effects[ranked[2]] > LEAST_LOG_ODDS:
        reasons.append(words[ranked[2]])
    return reasons


def _line_through(graph: Graph, row: int) -> Ints:
    """The row and its neighbours: next in its voice or, among chords, those that lead to it and from it."""
    own = graph.chord[graph.voice == graph.voice[row]]
    is_single = graph.voice.min() < graph.voice.max() and len(own) < CHORDAL * len(set(own))
    (before, after), line = graph.row if is_single else graph.near, [row]
    for _ in range(NEIGHBOURS):
        line = [before[line[0]], *line, after[line[-1]]]
    return np.unique(line)


def _effects(
    network: Network, graph: Graph, profiles: Floats, row: int, line: Ints
) -> tuple[float, dict[str, float]]:
    """The note's log-odds, and how much each aspect adds to them."""
    table, aspects = features(graph, profiles)
    usual = table.mean(axis=0)
    log_odds, effects = float(log_odds_of(network, table, graph)[row]), {}
    for aspect in dict.fromkeys(aspects):
        columns = np.flatnonzero(np.array(aspects) == aspect)
        rows = np.flatnonzero(graph.voice == graph.voice[row]) if aspect == "voice" else line
        blanked = table.copy()
        blanked[np.ix_(rows, columns)] = usual[columns]
        effects[aspect] = log_odds - float(log_odds_of(network, blanked, graph)[row])
    return log_odds, effects


def _descriptions(graph: Graph, row: int, line: Ints) -> dict[str, str]:
    """What is true of the note under each aspect."""
    pitch, onset, length = graph.pitch, graph.onset, graph.length
    together = graph.moment == graph.moment[row]
    sounding = pitch[together | ((onset < onset[row]) & (onset + 0.9 * length > onset[row]))]
    above, below = len(set(sounding[sounding > pitch[row]])), len(set(sounding[sounding < pitch[row]]))
    chord = pitch[graph.chord == graph.chord[row]]
    others = graph.voice != graph.voice[row]
    doublers = len(set(graph.voice[others & (graph.doubling == graph.doubling[row])]))
    steps, waits = np.abs(np.diff(pitch[line])), np.diff(onset[line])
    is_even = len(waits) > 1 and np.ptp(waits) < 0.15 * waits.mean()
    pace = length[line].mean() / max(np.median(length), 1e-3)
    height = pitch[row] - np.median(pitch)
    nearby = pitch[(np.abs(onset - onset[row]) < 0.5) & (np.arange(len(pitch)) != row)]
    usual_attack = np.bincount(graph.moment)[graph.moment[line]].mean()
    has_echo = any(link[row] != row for link in graph.echo)
    voices_of_figure = len(set(graph.voice[graph.figure == graph.figure[row]]))
    voices_in_rhythm = len(set(graph.voice[others & (graph.rhythm == graph.rhythm[row])]))
    return {
        "register": _first(
            (height > 4, "it lies high in the passage"),
            (height < -4, "it lies low in the passage"),
            (True, "it lies in the middle register"),
        ),
        "rhythm": _first(
            (pace > 2, "it moves in long notes"),
            (is_even, "its rhythm is even"),
            (pace < 0.6, "it moves in quick notes"),
            (len(waits) > 1, "its rhythm is varied"),
            (True, "it has little rhythm of its own"),
        ),
        "motion": _first(
            (not len(steps), "it stands alone in its voice"),
            (2 * np.sum(steps == 0) > len(steps), "it keeps returning to one pitch"),
            (2 * np.sum(steps < 3) > len(steps), "it moves mostly by step"),
            (True, "it moves by leaps"),
        ),
        "phrasing": _first(
            (_has_just_come_in(graph, row), "its voice has just come in"),
            (2 * np.sum(length[line[:-1]] > 1.2 * waits) > len(waits), "its notes ring on over each other"),
            (2 * np.sum(length[line[:-1]] > 0.8 * waits) > len(waits), "its notes join into a line"),
            (True, "its notes are detached"),
        ),
        "repetition": _first(
            (voices_of_figure > voices_in_rhythm + 1, f"its figure passes through {voices_of_figure} voices"),
            (has_echo, "its figure is repeated nearby"),
            (True, "its voice does not repeat its figure nearby"),
        ),
        "chord": _first(
            (len(chord) == 1, "it is a single note, not part of a chord"),
            (pitch[row] == chord.max(), "it is the top of a chord"),
            (pitch[row] == chord.min(), "it is the bottom of a chord"),
            (True, "it is inside a chord"),
        ),
        "height": f"{_sounding(above, 'higher note')} over it"
        if above
        else "it is the highest note sounding",
        "bass": f"{_sounding(below, 'lower note')} under it" if below else "it is the lowest note sounding",
        "independence": _first(
            (together.sum() == 1, "it moves when nothing else does"),
            (voices_in_rhythm, f"it moves in the rhythm of {_counted(voices_in_rhythm, 'other voice')}"),
            (True, f"it starts with {_counted(together.sum() - 1, 'other note')}"),
        ),
        "doubling": f"it is doubled by {_counted(doublers, 'other voice')}"
        if doublers
        else "no other voice doubles it",
        "harmony": "its pitch class is heard around it"
        if np.any(nearby % 12 == pitch[row] % 12)
        else "it is foreign to the notes around it",
        "metre": "it is accented" if together.sum() > usual_attack else "it is not accented",
        "voice": _voice_description(graph, ~others),
    }


def _has_just_come_in(graph: Graph, row: int) -> bool:
    """Whether its voice was silent shortly before, while others played."""
    since, is_own = graph.onset[row] - graph.onset, graph.voice == graph.voice[row]
    sounded = (since > ENTRY_SECONDS) & (since - graph.length < 2 * ENTRY_SECONDS)
    return bool(sounded.any() and not (sounded & is_own).any())


def _voice_description(graph: Graph, own: Mask) -> str:
    if own.all():
        return "there is no other voice to carry the tune"
    chords = len(set(graph.chord[own]))
    rise = graph.pitch[own].mean() - graph.pitch[~own].mean()
    register = "a high" if rise > 4 else "a low" if rise < -4 else "a middle"
    texture = "chords" if own.sum() > CHORDAL * chords else "a single line"
    return f"it is in {register} voice that plays {texture}"


def _first(*choices: tuple[object, str]) -> str:
    return next(words for holds, words in choices if holds)


def _counted(count: int, noun: str) -> str:
    return f"one {noun}" if count == 1 else f"{count} {noun}s"


def _sounding(count: int, noun: str) -> str:
    return f"{_counted(count, noun)} {'sounds' if count == 1 else 'sound'}"
