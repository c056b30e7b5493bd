"""The analyst's edits, to undo, redo and save. The server holds them, so a page that is reloaded loses none."""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

from scorecard.config.settings import Config
from scorecard.data.load import Dataset
from scorecard.editor import refitting
from scorecard.editor.config_file import ConfigFile, differences
from scorecard.editor.edits import Draft, Edit
from scorecard.errors import ConfigError
from scorecard.evaluation.candidates import CandidateEvidence
from scorecard.evaluation.holdout import HoldoutResult
from scorecard.evaluation.resampling import Progress
from scorecard.findings import Finding
from scorecard.labels import Labels, one_line


def labels_of(run: HoldoutResult) -> Labels:
    return Labels({name: run.settings.feature(name).label for name in run.screening.features})


@dataclass(frozen=True)
class Step:
    """One state of the card: what was `done` to reach it, its config, and enough to compare the next one with."""

    done: str
    features: tuple[str, ...]
    """Those that it edited by hand."""
    config: Config
    ginis: dict[str, float]
    findings: list[Finding]
    points: dict[str, dict[str, int]]

    @classmethod
    def of(cls, done: str, features: tuple[str, ...], config: Config, run: HoldoutResult) -> "Step":
        measured = {"training": run.train} | {name: each.performance for name, each in run.held_out.items()}
        ginis = {name: each.figures["gini"] for name, each in measured.items()}
        points = {item.name: dict(zip(item.bins.labels, item.points, strict=True)) for item in run.card.characteristics}
        return cls(done, features, config, ginis, refitting.findings(run), points)


@dataclass(frozen=True)
class Fit:
    """The card on screen. Its `evidence` is slow on a wide table, so it waits until it is asked for."""

    run: HoldoutResult

    @cached_property
    def evidence(self) -> CandidateEvidence:
        return refitting.evidence(self.run)


class History:
    """Every step since the editor opened, and the fit of the current one. An edit that fails changes nothing."""

    def __init__(self, file: ConfigFile, dataset: Dataset, progress: Progress) -> None:
        self.file = file
        self.saved = cast(Config, dataset.plan.settings)  # it spells the features as the data does
        self.opening = self.fit = Fit(refitting.first_fit(dataset, self.saved, progress))
        self.steps, self.place = [Step.of("Opened the config", (), self.saved, self.fit.run)], 0
        self.frozen = self._frozen()
        self.reasons: dict[str, str | None] = {}
        """The analyst's reasons by feature. They change no card, so they are no steps."""
        self.cutoff_reason: str | None = None
        self.version = 0
        """Rises with each change of card, so that a page that is behind can be told."""

    @property
    def step(self) -> Step:
        return self.steps[self.place]

    @property
    def config(self) -> Config:
        """What Save would write."""
        config = self.step.config
        reasoned = {name: config.feature(name).model_copy(update={"why": why}) for name, why in self.reasons.items()}
        return config.model_copy(update={"features": config.features | reasoned})

    @property
    def unsaved(self) -> bool:
        return bool(differences(self.saved, self.config))

    def edit(self, edit: Edit) -> None:
        for name in edit.features:
            self._require(name)
        draft = self._draft()
        done, config = edit.apply(draft), draft.finished()
        run = refitting.refit(self.fit.run, config)
        self.steps[self.place + 1 :] = [Step.of(done, edit.features, config, run)]
        self._show(self.place + 1, Fit(run))

    def go_to(self, place: int) -> None:
        """Undoes or redoes. A fit holds its rows, so only the first is kept, and the others are made again."""
        if not 0 <= place < len(self.steps):
            raise ConfigError(f"There is nothing to {'undo' if place < 0 else 'redo'}.")
        self._show(place, Fit(refitting.refit(self.fit.run, self.steps[place].config)) if place else self.opening)

    def give_reason(self, name: str | None, why: str) -> None:
        """For a feature's edits, or with no name for the cut-off."""
        reason = one_line(why) or None
        if name is None:
            self.cutoff_reason = reason
        else:
            self._require(name)
            self.reasons[name] = reason

    def save(self) -> None:
        config = self.config
        self.file.save(config, self.cutoff_reason)
        self.saved = config

    def _frozen(self) -> Step:
        """The opening card, only frozen. The first edit freezes it too, and should not get the blame for that."""
        draft = self._draft()
        draft.freeze()
        config = draft.finished()
        return Step.of("Froze the card", (), config, refitting.refit(self.fit.run, config))

    def _draft(self) -> Draft:
        return Draft(self.step.config, self.fit.run.card, self.steps[0].config, labels_of(self.fit.run))

    def _show(self, place: int, fit: Fit) -> None:
        self.place, self.fit, self.version = place, fit, self.version + 1

    def _require(self, name: str) -> None:
        if name not in self.fit.run.screening.features:
            raise ConfigError(f"{name} is not a candidate.")
