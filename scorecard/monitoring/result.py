"""New rows against a card's baseline. It needs no outcomes, and uses those that there are."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from scorecard.card.card import Card
from scorecard.data.parsing.outcomes import describe
from scorecard.data.schema import Failures
from scorecard.evaluation.bands import Calibration, calibrate
from scorecard.evaluation.counts import BinAndScoreCounts
from scorecard.evaluation.drift import WATCH, Drift, Shift, measure_drift
from scorecard.evaluation.grades import BackTest, back_test
from scorecard.evaluation.performance import Performance, measure
from scorecard.evaluation.review import calibration_findings
from scorecard.findings import Finding, by_level
from scorecard.monitoring.alerts import gini_alert, input_alerts, pd_alert
from scorecard.monitoring.breakdowns import Breakdowns
from scorecard.wording import counted, listed

_RESAMPLES = 200


@dataclass(frozen=True, repr=False)
class Monitoring:
    """All that `scorecard monitor` works out. `scorecard.monitor` returns one.

    Attributes
    ----------
    psi : Series
        Each characteristic's PSI against the training rows.
    score_psi : float or None
        The score's, if any row could be scored.
    metrics : dict
        Gini and the other figures on the rows with an outcome. It is empty unless there are goods and bads.
    segments, fairness : dict of DataFrame
        For each of the card's segment or group columns that the rows have, the figures of each value.
    findings : list of Finding
        What needs a look, the gravest first.

    Examples
    --------
    >>> check = scorecard.monitor(card, loans.assign(Duration_in_month=loans["Duration_in_month"] * 30))
    >>> check.psi.idxmax(), check.findings[0].code
    ('Duration_in_month', 'shifted')
    """

    card: Card
    row_counts: BinAndScoreCounts
    periods: dict[str, BinAndScoreCounts]
    outcomes: Counter[str]
    """The rows with each of the target's values."""
    other: int
    """The rows that were neither bad, good nor blank."""
    failures: Failures
    """The values that cost rows their score, with their places."""
    max_psi: float
    min_gini_ratio: float
    max_odds_ratio: float
    exclusions: Sequence[Finding] = ()
    """What the card's exclusions did to these rows."""
    breakdowns: Breakdowns = field(default_factory=Breakdowns)

    @cached_property
    def drift(self) -> Drift:
        return measure_drift(self.card, self.row_counts)

    @cached_property
    def period_drift(self) -> dict[str, Drift]:
        return {period: measure_drift(self.card, row_counts) for period, row_counts in self.periods.items()}

    @cached_property
    def performance(self) -> Performance | None:
        known = self.row_counts.outcomes
        return measure(self.card, known, resamples=_RESAMPLES) if known.has_both else None

    @cached_property
    def calibration(self) -> Calibration | None:
        return calibrate(self.card, self.row_counts.outcomes) if self.row_counts.outcomes.weight.any() else None

    @cached_property
    def back_test(self) -> BackTest | None:
        return back_test(self.card, self.row_counts.outcomes)

    @property
    def psi(self) -> pd.Series:
        by_name = {shift.name: shift.psi for shift in self.drift.features}
        return pd.Series(by_name, name="psi").rename_axis("characteristic")

    @property
    def score_psi(self) -> float | None:
        return self.drift.score.psi if self.drift.score else None

    @property
    def metrics(self) -> dict[str, Any]:
        return self.performance.figures | {"intervals": self.performance.intervals} if self.performance else {}

    @property
    def segments(self) -> dict[str, pd.DataFrame]:
        return {each.column.name: each.table for each in self.breakdowns.segments}

    @property
    def fairness(self) -> dict[str, pd.DataFrame]:
        return {each.groups.column.name: each.table for each in self.breakdowns.disparities}

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the workbook, `summary.json` and the plots.

        Parameters
        ----------
        folder : str or path
            It is made if need be. The files of an earlier `save` are replaced, but never those of a command.

        Examples
        --------
        >>> scorecard.monitor(card, loans).save("check")
        """
        from scorecard.report.monitor.folder import save_monitoring

        save_monitoring(self, Path(folder))

    def _repr_html_(self) -> str:
        from scorecard.report.monitor.sections import monitoring_html

        return monitoring_html(self)

    def __repr__(self) -> str:
        return f"Monitoring(rows={self.row_counts.rows}, findings={[finding.code for finding in self.findings]})"

    @property
    def breaches(self) -> list[Shift]:
        return [shift for shift in self.drift.shifts if shift.exceeds(self.max_psi)]

    @property
    def development_gini(self) -> float | None:
        baseline = self.card.baseline
        return baseline.train_gini if baseline.test_gini is None else baseline.test_gini

    @cached_property
    def findings(self) -> list[Finding]:
        return by_level(
            [
                *self._drift_findings(),
                *self._outcome_findings(),
                *self._period_findings(),
                *self.exclusions,
                *self.breakdowns.findings(),
            ]
        )

    def _drift_findings(self) -> Iterator[Finding]:
        yield from input_alerts(self.card, self.row_counts, self.drift, self.max_psi)
        for shift in sorted(self.drift.shifts, key=lambda shift: -shift.psi):
            if shift.exceeds(WATCH) and not shift.exceeds(self.max_psi):
                yield Finding("watch", f"PSI is {shift.psi:.3f}. {shift.largest_move}", shift.name)
        if any(shift.status == "too few rows" for shift in self.drift.shifts):
            yield Finding(
                "few_rows",
                f"Some PSIs are above 0.1, but chance gives as much on {counted(self.row_counts.rows, 'row')}.",
            )

    def _period_findings(self) -> Iterator[Finding]:
        """Shifts that the whole file's PSI hides."""
        known, periods = {shift.name for shift in self.breaches}, defaultdict(list)
        for period, drift in self.period_drift.items():
            for shift in drift.shifts:
                if shift.exceeds(self.max_psi) and shift.name not in known:
                    periods[shift.name].append(period)
        for name, when in periods.items():
            yield Finding("period_shifted", f"PSI is above {self.max_psi:g} in {listed(when)}.", name)

    def _outcome_findings(self) -> Iterator[Finding]:
        # One value alone, such as Current, means loans too young for outcomes. Several are outcomes under new labels.
        if self.other and len(self.outcomes) > 1 and not self.row_counts.outcomes.weight.any():
            text = (
                f"No outcome is bad ({listed(self.card.target.bad)}) or good, so Gini and the PDs were not checked. "
                f"The values found are {describe(self.outcomes)}."
            )
            yield Finding("unknown_outcomes", text)
        elif self.other:
            text = (
                f"{counted(self.other, 'outcome')} left out as neither bad nor good. The values found are "
                f"{describe(self.outcomes)}."
            )
            yield Finding("other_outcomes", text)
        if too_low := pd_alert(self.card, self.row_counts.outcomes, self.max_odds_ratio):
            yield too_low
        if collapsed := gini_alert(self.row_counts.outcomes, self.development_gini, self.min_gini_ratio):
            yield collapsed
        elif self.performance and self.performance.intervals and (before := self.development_gini) is not None:
            if self.performance.intervals["gini"][1] < before:
                yield Finding(
                    "gini_fell",
                    f"Gini fell from {before:.3f} in development to {self.performance.figures['gini']:.3f}.",
                )
        elif self.calibration:
            yield Finding("one_class", "The known outcomes are all of one class, so there is no Gini.")
        if self.calibration:
            yield from calibration_findings(self.calibration, self.card)
        if self.back_test:
            yield from self.back_test.findings()
