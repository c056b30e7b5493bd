"""Why each candidate is in or out, and how many characteristics are enough: two sheets and their plots."""

import re
from collections.abc import Iterator
from functools import partial

import pandas as pd

from scorecard.evaluation.card_sizes import CardSize
from scorecard.evaluation.result import RunResult
from scorecard.labels import Labels
from scorecard.report.content import Section, Table, Tone
from scorecard.report.labelling import labels_of
from scorecard.report.plots import selection as plots
from scorecard.report.plots.drawing import Plot
from scorecard.selection.clusters import RELATED
from scorecard.wording import counted

_TONES = {
    "decision": {"selected": Tone.GOOD, "leakage": Tone.BAD, "protected": Tone.BAD, "excluded": Tone.CAUTION},
    "stability": {"reverses": Tone.BAD, "vanishes": Tone.BAD},
}
_IN_READING_ORDER = (
    *("decision", "reason", "iv_train", "gini_change", "chosen_in_folds", "chosen_in_refits", "substitute"),
    *("swap_cost", "cluster", "vif", "missing_share", "special_share", "stability", "psi", "most_missing"),
)
_ALWAYS = ("gini_change", "substitute", "swap_cost")
_CHOSEN = ("chosen_in_folds", "chosen_in_refits")


def selection_sections(result: RunResult) -> Iterator[Section]:
    yield _selection(result)
    if _sizes_are_judged(result):
        yield _card_size(result)


def selection_plots(result: RunResult) -> dict[str, Plot]:
    found, labels = {}, labels_of(result.development.dataset)
    if len(correlation := result.candidates.correlation) > 1:
        names, table = list(correlation.index), result.selection
        found["correlation"] = plots.correlation_plot(
            [labels[name] for name in names],
            correlation.to_numpy(),
            clusters=table.loc[names, "cluster"].tolist(),
            chosen=[name in result.card.features for name in names],
            candidates=len(table),
        )
    if _sizes_are_judged(result):
        draw = partial(
            plots.card_sizes,
            ginis={each.size: each.gini for each in result.sizes},
            within_chance=[each.size for each in result.sizes if each.within_chance],
            own=len(result.card.features),
        )
        found["card_size"] = Plot(draw)
    return found


def _sizes_are_judged(result: RunResult) -> bool:
    return len(result.sizes) > 1 and result.enough_features is not None


def _selection(result: RunResult) -> Section:
    table = result.selection
    table = table[[key for key in _IN_READING_ORDER if key in table]]
    table = table.drop(columns=[key for key in table if table[key].isna().all() and key not in _ALWAYS])
    searched = table["gini_change"].notna()
    table = table.assign(**{key: table[key].where(searched | (table[key] > 0)) for key in _CHOSEN if key in table})
    if not table["special_share"].any():
        table = table.drop(columns="special_share")
    note = (
        "All on training rows. Gini added is what the card would lose without one of its own features, or gain with "
        "another. An outsider's gain is net of chance. The swap's cost is the Gini lost if the substitute took the "
        "feature's place; both are blank if no candidate would earn the place. A cluster's features "
        f"have a WOE correlation of {RELATED:g} or more with its first. Features barred before the search have blanks."
    )
    if "stability" in table:
        note += (
            " Stability, PSI and the highest share missing are over the training periods. PSI is that of the worst "
            "period, less what chance gives."
        )
    pictures = ["correlation"] if len(result.candidates.correlation) > 1 else []
    if labels := labels_of(result.development.dataset):
        table = table.assign(column=table.index)
        for name in result.card.features:  # an outsider's reason may cite its rival in the card
            cited = rf"(?<=that of ){re.escape(name)}(?=, )|(?<=place of ){re.escape(name)}(?= )"
            table["reason"] = [labels[name].join(re.split(cited, reason)) for reason in table["reason"]]
    block = Table(table.reset_index(), main=True, tones=_TONES, frozen_columns=1)
    return Section("Selection", "Why each feature is in or out", note, [block], pictures)


def _card_size(result: RunResult) -> Section:
    rows, before = [], list[str]()
    labels = labels_of(result.development.dataset)
    for each in result.sizes:
        rows.append(
            {
                "size": each.size,
                "gini": each.gini,
                "within_chance": "yes" if each.within_chance else "no",
                "features": _against(each, before, labels),
            }
        )
        before = each.features
    assert result.enough_features
    note = (
        f"The smallest card within chance of the best has {counted(result.enough_features, 'characteristic')}; this "
        f"one has {len(result.card.features)}. Each Gini is on training rows that were held out while the search was "
        "repeated, so test rows decide nothing. To build a smaller card, set selection.max_features."
    )
    table = Table(pd.DataFrame(rows), marked=[each.size == result.enough_features for each in result.sizes])
    return Section("Card size", "How many characteristics are enough", note, [table], ["card_size"])


def _against(card: CardSize, smaller: list[str], labels: Labels) -> str:
    """A card's features, as a change to those of the row above."""
    added = "; ".join(labels[name] for name in card.features if name not in smaller)
    dropped = "; ".join(labels[name] for name in smaller if name not in card.features)
    if not smaller:
        return added
    return f"Those above, with {added}" + (f", and without {dropped}" if dropped else "")
