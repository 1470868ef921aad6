"""Matplotlib, set up so that text stays text, the same figure gives the same bytes, and no global state is touched."""

import base64
import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

BLUE, ORANGE, GREEN, INK, GREY = "#0072b2", "#d55e00", "#009e73", "#1d2330", "#6b7280"
"""Okabe and Ito's colours, which colour-blind readers can tell apart."""

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "solverlearn",
    "figure.constrained_layout.use": True,
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "axes.titleweight": "bold",
    "grid.color": "#e5e7eb",
    "legend.frameon": False,
}
_DRAWING = threading.Lock()
"""Matplotlib's style and caches are shared by all threads."""
_UNDATED: dict[str, Any] = {
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None},
    "png": {"Software": None},
}


@dataclass(frozen=True)
class Picture:
    """`source` is a data address. `least_width`, in pixels, is where a page should scroll instead of shrinking it."""

    source: str
    caption: str
    least_width: int = 0


@contextmanager
def new_figure(width: float, height: float) -> Iterator[Figure]:
    """Draw and render inside this block, where the style holds."""
    with _DRAWING, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # An SVG keeps text as text, so a glyph that matplotlib lacks is the browser's to find.
        warnings.filterwarnings("ignore", "Glyph .* missing|.*constrained_layout not applied")
        yield Figure(figsize=(width, height))


def rendered(figure: Figure, form: str) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=form, dpi=110, metadata=_UNDATED[form])
    return file.getvalue()


def embedded(figure: Figure) -> str:
    """As the source of an <img>, in which a browser runs nothing."""
    return "data:image/svg+xml;base64," + base64.b64encode(rendered(figure, "svg")).decode()


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
