"""One label and one colour per model, the same in every plot."""

from metrofit.inputs.settings import USUAL_DEGREE
from metrofit.models.curve import Curve
from metrofit.models.polynomial import Polynomial
from metrofit.planning import JUMP
from metrofit.prose.wording import curve_label

# The qualitative schemes of Okabe and Ito and of Paul Tol, made for colour-blind readers, less the
# colours that fade on a white or a dark page.
_PALETTE = (
    "#8c8c8c",
    "#e69f00",
    "#009e73",
    "#0072b2",
    "#cc79a7",
    "#d55e00",
    "#56b4e9",
    "#999933",
    "#aa4499",
    "#44aa99",
    "#cc6677",
)


def label_of(curve: Curve) -> str:
    """Label a model. A formula holds no character that Plotly would read as markup."""
    if isinstance(curve, Polynomial):
        return curve_label(curve.degree, None, None)
    return curve_label(curve.degree, curve.text, curve.preset)


def color_of(name: str) -> str:
    """Colour a model or a job. Formulas take the colours after those of the usual degrees."""
    kind, _, number = name.partition("-")
    index = 3 if name == JUMP else int(number) + (USUAL_DEGREE if kind == "formula" else 0)
    return _PALETTE[index % len(_PALETTE)]
