"""The choices of an export, as a project stores them."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from particella.core.formats.paper import USUAL_PAGE, paper_of
from particella.core.model.sections import as_bar_range
from particella.core.support.documents import BadSetting, Table
from particella.core.support.errors import ParticellaError

HARMONY_STYLES = ("numerals", "symbols", "none")


@dataclass(frozen=True)
class ExportOptions:
    """Each format heeds those that fit it."""

    bars: tuple[int, int] | None = None  # first and last, as printed
    one_track: bool = False
    sp_midi: bool = False
    grey: bool = False  # the original with its removed notes grey, in place of the reduced score
    page: str = USUAL_PAGE
    staff_size: float | None = None  # in millimetres; None suits it to the number of staves
    harmony: str | None = None  # under the staves; None gives numerals to the arrangement "chords" alone

    def __post_init__(self) -> None:
        if self.bars is not None:
            object.__setattr__(self, "bars", as_bar_range(self.bars))
        if self.harmony not in (None, *HARMONY_STYLES):
            raise BadSetting(f"harmony must be numerals, symbols or none, not {self.harmony!r}.", "harmony")
        for key, chosen in (("page", {"page": self.page}), ("staff_size", {"staff_mm": self.staff_size})):
            try:
                paper_of(**chosen)
            except ParticellaError as error:
                raise BadSetting(str(error), key) from None

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "ExportOptions":
        """The reverse of `to_dict`. A wrong name or value is a `BadSetting`."""
        table = Table(values, "export").allow(*(field.name for field in fields(cls)))
        staff_size = values.get("staff_size")
        if type(staff_size) not in (int, float, type(None)):
            raise BadSetting(f"staff_size must be a number of millimetres, not {staff_size!r}.", "staff_size")
        switches = {key: table.get(key, bool, False) for key in ("one_track", "sp_midi", "grey")}
        page, harmony = table.get("page", str, USUAL_PAGE), table.get("harmony", str, None)
        return cls(bars_in(table), page=page, staff_size=staff_size, harmony=harmony, **switches)

    def to_dict(self) -> dict[str, Any]:
        """Only what is chosen."""
        chosen = asdict(self) | {"bars": list(self.bars or ()) or None}
        return {
            field.name: chosen[field.name] for field in fields(self) if chosen[field.name] != field.default
        }

    def harmony_for(self, arrangement: str | None) -> str:
        """What is printed under the staves of this kind of arrangement, or of a reduction that is none."""
        return self.harmony or ("numerals" if arrangement == "chords" else "none")

    def only(self, names: Collection[str]) -> "ExportOptions":
        """With the other choices at their defaults."""
        return replace(WHOLE_PIECE, **{name: getattr(self, name) for name in names})


WHOLE_PIECE = ExportOptions()


def bars_in(table: Table) -> tuple[int, int] | None:
    """A table's range of bars, if it has one."""
    match table.get("bars", list, None):
        case None:
            return None
        case [int(first), int(last)] if first <= last:
            return first, last
    raise BadSetting("bars must be a first and a last bar, such as [9, 16].", "bars")
