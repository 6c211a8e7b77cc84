"""From an arranger's draft to an arrangement: graces, pinned notes, and who stands for whom."""

from dataclasses import replace

import numpy as np

from particella.core.analysis.graces import principal_notes
from particella.core.analysis.melody.importance import TUNE
from particella.core.analysis.melody.notes import CHORD_SECONDS
from particella.core.analysis.spelling import keys_of, spelling_of
from particella.core.arranging.arrangement import NO_NOTE, ArrangedNote, Arrangement, Draft, Material, Role
from particella.core.model.marks import Marks
from particella.core.model.midi.codes import DRUM_CHANNEL, MIDDLE_C
from particella.core.model.names import place_name
from particella.core.model.score import Score, note_columns
from particella.core.model.signs import ARTICULATIONS, ORNAMENTS, Sign
from particella.core.model.spelling import UNSPELT
from particella.core.model.voice import Voice
from particella.core.support.arrays import Ints, Mask

PINNED_LAYER = 2
GRACE_SIGNS = Sign.GRACE | Sign.SLASH
SIGNS_TAKEN = {  # from its source, by a note in each role
    Role.TUNE: Sign.FERMATA | ARTICULATIONS | ORNAMENTS,
    Role.BASS: Sign.FERMATA | ARTICULATIONS | ORNAMENTS,
    Role.HARMONY: Sign.FERMATA,
    Role.DOUBLING: Sign.FERMATA,
    Role.GRACE: GRACE_SIGNS,
    Role.PINNED: GRACE_SIGNS | Sign.FERMATA,
    Role.GHOST: 0,
}


def finished(draft: Draft, material: Material, crowding: str) -> Arrangement:
    """Complete a draft. If pinned notes have to be forced in, `crowding` words the warning."""
    score, allowed = material.score, material.allowed
    if not draft.is_in_blocks:
        draft = draft._replace(notes=draft.notes + _graces_of_the_tune(draft, score, allowed))
    arrangement = _assembled(draft, score, allowed)
    unwritten = np.flatnonzero(material.pinned & ~(arrangement.starts_with_stand_in | arrangement.is_source))
    if not len(unwritten):
        return arrangement
    arrangement = _assembled(
        draft._replace(notes=draft.notes + _as_they_are(draft, score, unwritten)), score, allowed
    )
    pitched = unwritten[~score.is_drum[unwritten] & ~score.is_grace[unwritten]]
    if not crowding or not len(pitched):
        return arrangement
    place = place_name(score, score.onset_ticks[pitched[0]])
    return replace(arrangement, warnings=(f"Pinned notes go {crowding}, first at {place}.",))


def _graces_of_the_tune(draft: Draft, score: Score, allowed: Mask) -> list[ArrangedNote]:
    """The grace notes of the tune. Each moves by the same octaves as its principal note."""
    graces = np.flatnonzero(score.is_grace & allowed & ~score.is_drum)
    if not len(graces):
        return []
    tune = {note.source: note for note in reversed(draft.notes) if note.role == Role.TUNE}
    written = []
    for grace, principal in zip(graces.tolist(), principal_notes(score)[graces].tolist(), strict=True):
        if (note := tune.get(principal)) and score.onset_ticks[grace] == score.onset_ticks[principal]:
            pitch = note.pitch + int(score.pitch[grace] - score.pitch[principal])
            onset = note.onset_ticks
            if 0 <= pitch <= 127:
                written.append(
                    ArrangedNote(grace, onset, onset, pitch, note.staff, 0, Role.GRACE, TUNE, note.move)
                )
    return written


def _as_they_are(draft: Draft, score: Score, notes: Ints) -> list[ArrangedNote]:
    """Pinned notes in a layer of their own, on the top or the bottom staff. Drums get a staff below all."""
    bottom = len(draft.staff_names) - 1
    staff = np.select([score.is_drum[notes], score.pitch[notes] < MIDDLE_C], [bottom + 1, bottom], 0)
    layer = np.where(score.is_drum[notes], 0, PINNED_LAYER)
    columns = notes, score.onset_ticks[notes], score.end_ticks[notes], score.pitch[notes], staff, layer
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return [
        ArrangedNote(note, onset, end, pitch, staff, layer, Role.PINNED, TUNE)
        for note, onset, end, pitch, staff, layer in rows
    ]


def _assembled(draft: Draft, original: Score, allowed: Mask) -> Arrangement:
    cells = (cell for note in draft.notes for cell in note)  # `np.array` would hold up the window's thread
    table = np.fromiter(cells, dtype=float).reshape(-1, len(ArrangedNote._fields))
    column = dict(zip(ArrangedNote._fields, table.T, strict=True))
    order = np.lexsort((-column["pitch"], column["layer"], column["staff"], column["onset_ticks"]))
    importance = column.pop("importance")[order]
    whole = {name: values[order].astype(np.int64) for name, values in column.items()}
    source, role, staff = whole["source"], whole["role"], whole["staff"]

    voices = [
        Voice(track=1 + place, channel=place, name=name, is_analytic=draft.is_in_blocks)
        for place, name in enumerate(draft.staff_names)
    ]
    if (staff == len(voices)).any():
        voices.append(Voice(track=1 + len(voices), channel=DRUM_CHANNEL, is_drum=True, name="Drums"))
    signs = original.signs[source] & np.array([SIGNS_TAKEN[one] for one in Role])[role] | whole["signs"]
    if draft.is_in_blocks:
        signs = np.where(role == Role.PINNED, signs, signs & Sign.FERMATA)
    is_respelt = (whole["spelling"] != UNSPELT) & (original.spelling[source] == UNSPELT)
    notes = note_columns(
        **{name: whole[name] for name in ("onset_ticks", "end_ticks", "pitch", "layer", "strikes")},
        voice=staff,
        velocity=original.velocity[source],
        spelling=np.where(is_respelt, whole["spelling"], spelling_of(original)[source]),
        signs=signs,
        spread=np.where(signs & Sign.GRACE, original.spread[source], 0),
    )
    lyrics = () if draft.is_in_blocks else original.marks.lyrics
    marks = Marks(keys_of(original), original.marks.markers, lyrics, labels=draft.labels)
    score = replace(original, **notes, voices=tuple(voices), marks=marks, source=None)
    stand_in = _stand_ins(original, score, source, allowed)
    onset_seconds = np.append(score.onset_seconds, np.inf)[stand_in]
    starts_with_stand_in = np.abs(onset_seconds - original.onset_seconds) <= CHORD_SECONDS
    return Arrangement(
        score, source, role, whole["move"], importance, stand_in, starts_with_stand_in, draft.is_in_blocks
    )


def _stand_ins(original: Score, score: Score, source: Ints, allowed: Mask) -> Ints:
    """The first note taken from each; or else one that sounds its pitch, or its pitch class, as it starts."""
    stand_in = np.full(len(original), NO_NOTE)
    notes = np.flatnonzero(allowed & ~original.is_drum & ~original.is_grace)
    written = np.flatnonzero(~score.is_drum & ~score.is_grace)
    if len(written):
        span = max(original.duration_seconds, score.duration_seconds) + 1
        onset = original.onset_seconds[notes]
        for modulus, must_start_with in ((12, False), (128, False), (12, True), (128, True)):  # the best last
            key, own_key = original.pitch[notes] % modulus, score.pitch[written] % modulus
            places = own_key * span + score.onset_seconds[written]
            order = np.argsort(places, kind="stable")
            latest = order[(np.searchsorted(places[order], key * span + onset + CHORD_SECONDS) - 1).clip(0)]
            since = onset - score.onset_seconds[written[latest]]
            is_in_time = (
                since <= CHORD_SECONDS if must_start_with else score.end_seconds[written[latest]] > onset
            )
            fits = (own_key[latest] == key) & (since >= -CHORD_SECONDS) & is_in_time
            stand_in[notes[fits]] = written[latest[fits]]
    sources, first_taken = np.unique(source, return_index=True)
    stand_in[sources] = first_taken
    return stand_in
