"""Why each candidate is in the card or out of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scorecard.columns import Floats
from scorecard.selection.search import Limits

SELECTED, ONE_BIN = "selected", "one_bin"
# As a chi-square: three standard errors.
_CLEARLY_WRONG = 9


@dataclass(frozen=True)
class Decision:
    """Why a feature is in or out: a fixed code, a sentence, and the `figure` that settled it, named by `measure`."""

    outcome: str
    reason: str
    measure: str = ""
    figure: float | None = None


def one_bin() -> Decision:
    reason = (
        "All its rows would get the same points: its bins are too small or too alike, or what it adds beside the "
        "others runs against its trend, its own bad rates or the cap on missing values."
    )
    return Decision(ONE_BIN, reason, "Bins", 1)


def selected(chi_square: float, *, forced: bool) -> Decision:
    how = "Forced by the config" if forced else "Chosen"
    return Decision(
        SELECTED, f"{how}, with a chi-square of {chi_square:,.1f} beside the other features.", "Chi-square", chi_square
    )


def high_vif(vif: float, limit: float) -> Decision:
    return Decision("high_vif", f"With it the card would have a VIF of {vif:.1f}; the limit is {limit:g}.", "VIF", vif)


def left_out(
    names: Sequence[str], chosen: list[int], chi_squares: Floats, evidence: Floats, limits: Limits
) -> dict[str, Decision]:
    """Why each other feature is out, by its tests beside the chosen. A negative chi-square is a wrong sign."""
    correlation, vifs = np.abs(limits.correlation[:, chosen]), limits.highest_vif(chosen)
    decisions = {}
    for number in (number for number in range(len(names)) if number not in chosen):
        chi_square, closest = float(chi_squares[number]), float(correlation[number].max(initial=0))
        if round(closest, 5) > limits.max_correlation:
            rival = names[chosen[correlation[number].argmax()]]
            reason = (
                f"Its WOE has a correlation of {closest:.2f} with that of {rival}, which is in the card; the limit is "
                f"{limits.max_correlation:g}."
            )
            decision = Decision("correlated", reason, "Correlation", closest)
        elif limits.max_vif is not None and vifs[number] > limits.max_vif:
            decision = high_vif(float(vifs[number]), limits.max_vif)
        elif chi_square < -_CLEARLY_WRONG:
            z = -float(np.sqrt(-chi_square))
            decision = Decision("wrong_sign", f"Beside the card its WOE points the wrong way (z = {z:.1f}).", "z", z)
        else:
            decision = _by_chi_square(
                max(chi_square, 0), float(chi_square - evidence[number]), len(chosen), limits.most
            )
        decisions[names[number]] = decision
    return decisions


def _by_chi_square(chi_square: float, needed: float, size: int, most: int) -> Decision:
    figures = (
        f"It adds a chi-square of {chi_square:,.1f} to the card, and needs {max(needed, 0):.1f} for its bins, its IV "
        "and the number of candidates."
    )
    if chi_square <= max(needed, 0):
        outcome, reason = "not_significant", figures
    elif size >= most:
        outcome, reason = "max_features", f"{figures} But the card is full at {most}, and no swap for it gained."
    else:
        outcome, reason = "outranked", f"{figures} But others that added more were fitted in its place."
    return Decision(outcome, reason, "Chi-square", chi_square)
