"""From the reduction that is shown to that of the user's choices, and back again if that fails."""

from dataclasses import replace

from particella.app.session.carrying import carry_choices
from particella.app.session.loading import cache_columns, cache_reduced_times
from particella.app.session.state import Choices
from particella.core.reduction.reduce import Reduction
from particella.core.reduction.traces import Trace, traces
from particella.core.reduction.versions import Tuning
from particella.core.support.errors import Progress, concerning

INSTANT_POLYPHONY_NOTES = 150_000  # above this, the polyphony limit takes longer than a frame


def is_instant(shown: Reduction, choices: Choices) -> bool:
    """Whether the shown analysis serves, so that `decide` gives the new reduction within a frame."""
    if choices.recipe.polyphony and len(shown.score) > INSTANT_POLYPHONY_NOTES:
        return False
    new_pins = None if choices.pins is shown.pins else choices.pins
    return (
        shown.analysis.follows(choices.tune)
        and shown.score.found_beats == choices.beats
        and shown.analysis.serves(choices.recipe, new_pins, choices.corrections)
    )


def reduction_for(shown: Reduction, choices: Choices, progress: Progress) -> Reduction:
    """This may be slow, though it reuses all that it can of the shown analysis."""
    reduction = choices.tuning.applied_to(choices.barred(shown.score), shown, progress)
    return replace(reduction, labels=choices.labels)


def ready_to_show(
    shown: Reduction, shown_traces: dict[str, Trace], choices: Choices, progress: Progress
) -> tuple[Reduction, dict[str, Trace]]:
    """The reduction with its traces, and with nothing slow left for the GUI thread."""
    with concerning(shown.score.name):
        reduction = reduction_for(shown, choices, progress)
    if reduction.score is not shown.score:
        cache_columns(reduction.score)
    if reduction.is_rewritten:
        cache_reduced_times(reduction)
    has_same_curves = reduction.analysis.curves is shown.analysis.curves
    return reduction, shown_traces if has_same_curves else traces(reduction.analysis)


def choices_behind(shown: Reduction, choices: Choices) -> Choices:
    """The choices, put back wherever they have run ahead of the shown reduction."""
    if choices.beats != shown.score.found_beats:
        choices, _ = carry_choices(choices.barred(shown.score), choices, shown.score)
    return choices.tuned(Tuning.of(shown))
