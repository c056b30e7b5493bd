"""Why each candidate is in the card or out of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scorecard.columns import Floats
from scorecard.selection.search import Evidence, Limits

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
    reason = f"With it the card would have a VIF of {_above(vif, limit, 1)}; the limit is {limit:g}."
    return Decision("high_vif", reason, "VIF", vif)


def _above(figure: float, limit: float, decimals: int) -> str:
    """With more decimals if the figure would otherwise not read as over its limit."""
    decimals = next((more for more in range(decimals, 6) if round(figure, more) > limit), decimals)
    return f"{figure:.{decimals}f}"


def left_out(
    names: Sequence[str],
    chosen: list[int],
    chi_squares: Floats,
    evidence: Floats,
    limits: Limits,
    searched: Evidence | None = None,
) -> dict[str, Decision]:
    """Why each other feature is out, by its tests beside the chosen. A negative chi-square is a wrong sign.

    `searched` is the evidence that the choice was made on, if these features were part of that search.
    """
    swaps = _closest_swaps(names, chosen, searched, limits) if searched and len(chosen) >= limits.most else {}
    correlation, vifs = np.abs(limits.correlation[:, chosen]), limits.highest_vif(chosen)
    decisions = {}
    for number in (number for number in range(len(names)) if number not in chosen):
        chi_square, closest = float(chi_squares[number]), float(correlation[number].max(initial=0))
        if round(closest, 5) > limits.max_correlation:
            rival = names[chosen[correlation[number].argmax()]]
            reason = (
                f"Its WOE has a correlation of {_above(closest, limits.max_correlation, 2)} with that of {rival}, "
                f"which is in the card; the limit is {limits.max_correlation:g}."
            )
            decision = Decision("correlated", reason, "Correlation", closest)
        elif limits.max_vif is not None and vifs[number] > limits.max_vif:
            decision = high_vif(float(vifs[number]), limits.max_vif)
        elif chi_square < -_CLEARLY_WRONG:
            z = -float(np.sqrt(-chi_square))
            decision = Decision("wrong_sign", f"Beside the card its WOE points the wrong way (z = {z:.1f}).", "z", z)
        else:
            needed = float(chi_square - evidence[number])
            decision = _by_chi_square(max(chi_square, 0), needed, len(chosen), limits.most, swaps.get(number, ""))
        decisions[names[number]] = decision
    return decisions


def _closest_swaps(names: Sequence[str], chosen: list[int], evidence: Evidence, limits: Limits) -> dict[int, str]:
    """For each feature, the swap that came closest. A higher chi-square can lose, as it may have more to earn."""
    free = [place for place, number in enumerate(chosen) if number not in limits.forced]
    if not free:
        return {}
    keep = evidence.to_keep(chosen)
    closest = np.take(free, np.round(evidence.to_swap(chosen) - keep[:, None], 4)[free].argmax(axis=0)).tolist()
    spare = {place: evidence.to_add([each for each in chosen if each != chosen[place]]) for place in set(closest)}
    return {
        number: (
            f" In the place of {names[chosen[place]]} it would have {spare[place][number]:,.1f} to spare, against "
            f"that feature's {keep[place]:,.1f}."
        )
        for number, place in enumerate(closest)
    }


def _by_chi_square(chi_square: float, needed: float, size: int, most: int, swap: str) -> Decision:
    figures = (
        f"It adds a chi-square of {chi_square:,.1f} to the card, and needs {max(needed, 0):.1f} for its bins, its IV "
        "and the number of candidates."
    )
    if chi_square <= max(needed, 0):
        outcome, reason = "not_significant", figures
    elif size >= most:
        outcome, reason = "max_features", f"{figures} But the card is full at {most}, and no swap for it gained.{swap}"
    else:
        outcome, reason = "outranked", f"{figures} But others that added more were fitted in its place."
    return Decision(outcome, reason, "Chi-square", chi_square)
