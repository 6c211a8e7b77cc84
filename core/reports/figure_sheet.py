"""A sheet of a fixed width in centimetres, filled from the top, and how it is saved."""

import io
import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from particella.core.model.titles import has_telling_end
from particella.core.support import file_kinds
from particella.core.support.files import PathLike, write_bytes
from particella.core.support.plotting import noting_missing_letters, own_settings
from particella.core.support.version import VERSION

CM_PER_INCH = 2.54
CM_PER_POINT = CM_PER_INCH / 72
FILE_KINDS = {"pdf": file_kinds.PDF, "svg": file_kinds.SVG, "png": file_kinds.PNG}
METADATA_VERSION = 1
PNG_DPI, MAX_PNG_PIXELS = 600, 50e6
MARGIN = 0.08
SMALLEST_FONT = 6  # points
HAIRLINE = 0.4  # points; journals ask for 0.25 or more
STYLE = {
    "axes.linewidth": 0.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    **{
        f"{axis}tick.major.{key}": value
        for axis in "xy"
        for key, value in (("size", 2), ("width", 0.5), ("pad", 1.5))
    },
}


class Sheet:
    """A page that is filled from the top down.

    Lengths are in centimetres, from the top left. `top` is where the next thing goes.
    """

    def __init__(self, width: float, font_size: float) -> None:
        self.width, self.font_size = width, font_size
        self.line = 1.45 * font_size * CM_PER_POINT
        self.top = MARGIN
        self.right = width - MARGIN
        self.left_out: list[str] = []
        self._figure = Figure()
        self._boxes: list[tuple[Axes, float, float, float, float]] = []
        self._from_top = Affine2D()  # set once the height is known
        self._place = self._from_top + self._figure.transFigure

    def axes(self, left: float, right: float, height: float, advance: bool = True) -> Axes:
        axes = self._figure.add_axes((0, 0, 1, 1))
        self._boxes.append((axes, left, self.top, right - left, height))
        self.top += height * advance
        return axes

    def text(self, x: float, y: float, text: str, **style: Any) -> None:
        self._figure.text(x, y, text, transform=self._place, **{"va": "center_baseline", **style})

    def heading(self, left: float, title: str, remark: str = "") -> None:
        """Write a title and a remark.

        The remark follows the title, or goes below it where there is no room.
        """
        title = self.fitted(title, self.right - left, bold=True)
        self.text(left, self.top + 0.4 * self.line, title, weight="bold")
        if remark:
            start = left + self.measure(title, bold=True) + 0.25
            if start + self.measure(remark) > self.right:
                start, self.top = (
                    max(min(left, self.right - self.measure(remark)), MARGIN),
                    self.top + self.line,
                )
            self.text(start, self.top + 0.4 * self.line, self.fitted(remark, self.right - start))
        self.top += self.line

    def key(self, left: float, entries: Sequence[tuple[str, Artist]]) -> None:
        """A legend in as many columns as fit. Each sample is drawn in a unit square."""
        labels = [self.fitted(label, min(self.right - left - 0.7, 4.5)) for label, _ in entries]
        widths = [self.measure(label) + 0.85 for label in labels]
        if sum(widths) - 0.3 > self.right - left:
            widths = [max(widths)] * len(widths)
        x = left
        for label, width, (_, sample) in zip(labels, widths, entries, strict=True):
            if x > left and x + width - 0.3 > self.right:
                x, self.top = left, self.top + self.line
            middle = self.top + self.line / 2
            sample.set_transform(Affine2D().scale(0.42, 0.13).translate(x, middle - 0.065) + self._place)
            self._figure.add_artist(sample)
            self.text(x + 0.52, middle, label)
            x += width
        self.top += self.line

    def measure(self, text: str, size: float | None = None, bold: bool = False) -> float:
        font = FontProperties(size=size or self.font_size, weight="bold" if bold else "normal")
        return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]) * CM_PER_POINT

    def fitted(self, text: str, room: float, size: float | None = None, bold: bool = False) -> str:
        """The text, shortened to fit. It loses its end, or its middle if its end tells it from others."""
        text = shown = "".join(letter if letter.isprintable() else " " for letter in text)
        kept, end_share = len(text), 0.5 if has_telling_end(text) else 0
        while kept > 2 and (width := self.measure(shown, size, bold)) > room:
            kept = max(min(kept - 1, int(kept * room / width) + 1), 2)
            end = math.ceil(kept * end_share)
            shown = f"{text[: kept - end]}…{text[len(text) - end :]}"
        return shown

    def save(
        self, path: PathLike, about: Mapping[str, object], inputs: Iterable[Path | None]
    ) -> tuple[str, ...]:
        """Write the figure, and return a sentence for anything left out.

        Equal figures give equal bytes: the metadata has no date.
        """
        width, height = self.width, self.top + MARGIN
        self._figure.set_size_inches(width / CM_PER_INCH, height / CM_PER_INCH)
        self._from_top.scale(1 / width, -1 / height).translate(0, 1)
        for axes, left, top, across, down in self._boxes:
            axes.set_position((left / width, 1 - (top + down) / height, across / width, down / height))
        program = f"Particella {VERSION}"
        fields = {"program": "Particella", "stamp": METADATA_VERSION, "version": VERSION, **about}
        stamp = json.dumps(fields, separators=(",", ":"), default=int)  # numpy's whole numbers
        suffix = Path(path).suffix[1:].lower()
        metadata: dict[str, Any] = {
            "pdf": {"Creator": program, "Subject": stamp, "CreationDate": None},
            "svg": {"Creator": program, "Description": stamp, "Date": None},
            "png": {"Software": program, "Description": stamp},
        }
        dpi = min(PNG_DPI, int(CM_PER_INCH * (MAX_PNG_PIXELS / (width * height)) ** 0.5))
        drawn = io.BytesIO()  # matplotlib's PDF writer hides a full disk behind an error of its own
        with noting_missing_letters(self.left_out if suffix != "svg" else []):
            self._figure.savefig(drawn, format=suffix, dpi=dpi, metadata=metadata[suffix])
        write_bytes(path, drawn.getvalue(), FILE_KINDS[suffix], inputs)
        return tuple(dict.fromkeys(self.left_out))


@contextmanager
def new_sheet(width_cm: float) -> Iterator[Sheet]:
    """An empty sheet of this width.

    Draw and save inside this block, where the user's own matplotlib settings do not apply.
    """
    size = 7 if width_cm < 12 else 8 if width_cm < 25 else 11
    with own_settings(("DejaVu Sans", "sans-serif"), {**STYLE, "font.size": size}):
        yield Sheet(width_cm, size)
