"""Every setting of a recipe but its thresholds, and the values that each may take."""

from collections.abc import Collection, Mapping, Sized
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple

from particella.core.analysis.melody.bass import BASS_RULES
from particella.core.arranging.kinds import ARRANGEMENTS
from particella.core.support.documents import BadSetting, Table

UNITS = ("seconds", "quarters")
MIN_HOP, MAX_WINDOW = 0.001, 100_000
MAX_POLYPHONY = 127
MIN_REACH, MAX_REACH = 7, 19
RANGES = {
    "skyline_overlap": (0, 1),
    "window": (MIN_HOP, MAX_WINDOW),
    "hop": (MIN_HOP, MAX_WINDOW),
    "ioi_tolerance": (0.01, 1),
}
SWITCHES = ("skyline", "bass", "one_line", "shorten", "drop_doublings", "chord_tones_first")
CHOICES: dict[str, Collection[str]] = {"unit": UNITS, "bass_rule": BASS_RULES, "arrangement": ARRANGEMENTS}


class Weights(NamedTuple):
    """How much of H_C, H_D and H_CD a measure sums."""

    pitch: float = 0.0
    rhythm: float = 0.0
    joint: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The settings, which are checked as they are made."""

    skyline: bool = True
    skyline_overlap: float = 0.6  # Madsen, Typke and Widmer, section 2.2
    window: float = 10.0
    hop: float = 0.8
    unit: str = "seconds"  # of the window, the hop and the inter-onset intervals
    ioi_tolerance: float = 0.1  # section 3
    bass: bool = False  # also keep the bass line
    bass_rule: str = "harmonic"
    one_line: bool = False  # the melody measure keeps one note at a time
    shorten: bool = True  # a note of the main line may be cut short by the next
    drop_doublings: bool = False
    arrangement: str | None = None
    reach: int = 12  # semitones that a pianist's hand spans
    polyphony: int | None = None
    chord_tones_first: bool = True  # under the polyphony limit, before any doubling
    weights: Weights = Weights(rhythm=0.5, joint=0.5)  # noqa: RUF009 (a tuple). Of the measure "mixed"

    def __post_init__(self) -> None:
        """Check every value, and give it its plain type so that equal recipes save as equal bytes."""
        plain: dict[str, Any] = {key: checked_number(key, getattr(self, key), *RANGES[key]) for key in RANGES}
        if self.hop > self.window:
            raise BadSetting(
                "the hop is longer than the window, so notes between windows would vanish.", "hop"
            )
        for key, choices in CHOICES.items():
            value = getattr(self, key)
            if value not in tuple(choices) and (key, value) != ("arrangement", None):
                listed = " or ".join(f'"{choice}"' for choice in choices)
                raise BadSetting(f"{key} must be {listed}, not {value!r}.", key)
        for key in SWITCHES:
            if not isinstance(getattr(self, key), bool):
                raise BadSetting(f"{key} must be true or false, not {getattr(self, key)!r}.", key)
        if self.polyphony is not None:
            plain["polyphony"] = int(
                checked_number("polyphony", self.polyphony, 1, MAX_POLYPHONY, whole=True)
            )
        plain["reach"] = int(checked_number("reach", self.reach, MIN_REACH, MAX_REACH, whole=True))
        plain["weights"] = _checked_weights(self.weights)
        for key, value in plain.items():
            object.__setattr__(self, key, value)


def checked_number(
    key: str, value: Any, low: float, high: float, called: str = "", whole: bool = False
) -> float:
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (is_number and low <= value <= high):
        kind = "a whole number" if whole else "a number"
        raise BadSetting(f"{called or key} must be {kind} from {low:g} to {high:g}, not {value!r}.", key)
    return float(value)


def _checked_weights(given: Any) -> Weights:
    if isinstance(given, Mapping):
        Table(given, "weights").allow(*Weights._fields)
        given = Weights(**given)
    if not isinstance(given, Sized) or len(given) != len(Weights._fields):
        raise BadSetting("weights are three numbers: of pitch, rhythm and joint entropy.", "weights")
    named = zip(Weights._fields, given, strict=True)  # type: ignore[call-overload]
    weights = Weights(*(checked_number(key, value, 0, 100, f"the {key} weight") for key, value in named))
    if not any(weights):
        raise BadSetting("at least one weight must be above 0.", "weights")
    return weights
