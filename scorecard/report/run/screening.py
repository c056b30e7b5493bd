"""The sections on every candidate's IV, flags and bins."""

from collections.abc import Iterator

from scorecard.evaluation.holdout import HoldoutResult
from scorecard.report.content import BarChart, Section, Table, Tone
from scorecard.report.run import tables

_BAND_TONES = {"useless": Tone.MUTED, "medium": Tone.NOTABLE, "strong": Tone.GOOD, "suspicious": Tone.BAD}
_DOUBTS = ("identifier", "date_like", "one_class_bin", "collapses_on_test", "undeclared_special", "case_variants")
_FLAG_TONES = {
    **dict.fromkeys(("leakage", "suspicious", "protected"), Tone.BAD),
    **dict.fromkeys(_DOUBTS, Tone.CAUTION),
    **dict.fromkeys(("chance", "constant", "all_missing"), Tone.MUTED),
}


def screening_sections(run: HoldoutResult) -> Iterator[Section]:
    yield _ivs(run)
    if any(screen.flags for screen in run.screening.features.values()):
        yield _flags(run)
    yield _bins(run)


def _ivs(run: HoldoutResult) -> Section:
    note = (
        "Bands and flags go by IV on train: under 0.02 useless, to 0.1 weak, to 0.3 medium, to 0.5 strong, and above "
        "that suspicious. An IV that climbs with the number of bins is partly noise."
    )
    chart = BarChart("Information value", "feature", ["iv_train", "iv_test"] if run.test else ["iv_all"], "0.00")
    table = Table(tables.ivs(run), main=True, tones={"band": _BAND_TONES, "flags": _FLAG_TONES}, charts=[chart])
    return Section("IV", "Information value of every feature", note, [table])


def _flags(run: HoldoutResult) -> Section:
    note = (
        "Leaks, identifiers, dates and protected characteristics stay out of the card unless the config accepts "
        "them. Constant and empty columns always do. Other flags keep nothing out."
    )
    table = Table(tables.flags(run), main=True, tones={"flag": _FLAG_TONES})
    return Section("Flags", "Why each flag was raised", note, [table])


def _bins(run: HoldoutResult) -> Section:
    note = (
        "One bin for each quantile or level. WOE = ln(share of goods / share of bads). The card's bins are on "
        "the Scorecard sheet."
    )
    return Section(
        "Bins", "Screening bins of every feature", note, [Table(tables.bins(run), main=True)], workbook_only=True
    )
