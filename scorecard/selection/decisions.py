"""Why each candidate is in the card or out of it."""

from dataclasses import dataclass

SELECTED, ONE_BIN = "selected", "one_bin"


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


def wrong_sign(z: float) -> Decision:
    return Decision("wrong_sign", f"Beside the chosen features its WOE points the wrong way (z = {z:.1f}).", "z", z)


def weak_or_crowded(chi_square: float, useful: bool, most: int) -> Decision:
    if useful:
        reason = f"The card is full at {most} features, and it adds less than they do (chi-square {chi_square:.1f})."
        return Decision("max_features", reason, "Chi-square", chi_square)
    reason = f"It adds little beside the other features (chi-square {chi_square:.1f})."
    return Decision("not_significant", reason, "Chi-square", chi_square)
