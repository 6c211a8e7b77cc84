"""A motif's occurrences as the user's own labels, which print and can be edited."""

from collections.abc import Sequence

import numpy as np

from particella.core.analysis.motifs.occurrence import Occurrence
from particella.core.model.own_labels import Labels, OwnLabel, in_order, label_text
from particella.core.model.score import Score

USUAL_NAME = "x"
SHORT_FORMS = {"inverted": "inv.", "augmented": "aug.", "diminished": "dim.", "rhythm": "rhythm"}


def motif_labels(score: Score, occurrences: Sequence[Occurrence], name: str = USUAL_NAME) -> Labels:
    """A label for each occurrence, such as "x" or "x inv.".

    Each stops short of the next entry, so that the labels of a stretto stand in one row.
    """
    starts = np.sort([score.onset_ticks[each.notes].min() for each in occurrences])
    labels = []
    for each in occurrences:
        first = int(each.notes.min())
        later = starts.searchsorted(score.onset_ticks[first], "right")
        next_entry = starts[later] if later < len(starts) else np.inf
        clear = each.notes[score.end_ticks[each.notes] <= next_entry]
        last = int(clear[np.argmax(score.end_ticks[clear])]) if len(clear) else first
        forms = (SHORT_FORMS[word] for word in each.kind.split() if word in SHORT_FORMS)
        labels.append(OwnLabel(first, last, label_text(" ".join([name, *forms]))))
    return in_order(score, labels)
