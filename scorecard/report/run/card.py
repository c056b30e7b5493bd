"""The sections on the card: its points, its bins and the regression behind it."""

from scorecard.card.card import Card
from scorecard.evaluation.holdout import HoldoutResult
from scorecard.evaluation.result import RunResult
from scorecard.report.columns import COUNT, FINE
from scorecard.report.content import BarChart, Block, Panel, Section, Table, Text
from scorecard.report.plots.renderer import numbered
from scorecard.report.run import tables

_MOST_ROWS_ON_A_PAGE = 130
_METHODS = {
    "woe": "Logistic regression of bad on WOE, so a right coefficient is negative. Standard errors and p-values take "
    "the bins and the choice of features as given.",
    "joint": "One penalised logistic regression on the bins of all characteristics. Each chi-square tests that the "
    "characteristic adds nothing to the others, on its effective degrees of freedom.",
}
_FORMULA = [
    "Points = (Offset − Factor × (Intercept + Population correction)) / Characteristics − Factor × Log-odds.",
    "They are rounded at one threshold for all bins: a half, or as near it as keeps the mean PD in place.",
    "Log-odds are of bad, measured from neutral. A standard error of 0 marks points that were set, not estimated.",
]


def scorecard_section(card: Card) -> Section:
    scale, points = card.scale, tables.points(card)
    note = (
        f"Add one line from each characteristic, and approve at {card.cutoff} or more. {scale.points:g} points is odds "
        f"of {scale.odds:g} to 1, and {scale.pdo:g} more double them. Where bins are whole numbers, "
        "round a fraction down. Figures are from train."
    )
    if card.policy and (card.policy.refer or card.knock_outs):
        note += " The Policy sheet has the rest of the decision."
    table = Table(points, main=True, shaded=(points["characteristic"].factorize()[0] % 2 == 1).tolist())
    one_page = len(points) <= _MOST_ROWS_ON_A_PAGE
    return Section("Scorecard", "The scorecard", note, [table], portrait=True, one_page=one_page)


def characteristics_section(run: HoldoutResult) -> Section:
    panels = []
    for number, item in enumerate(run.card.characteristics):
        test = run.test.row_counts.bins[number] if run.test else None
        table = Table(tables.characteristic(item, test, run.card.baseline.unit), item.name)
        panels.append(Panel(table, numbered("bins", number + 1, item.name)))
    return Section("Characteristics", "Each characteristic's bins on train and test", "", panels, portrait=True)


def model_section(run: HoldoutResult) -> Section:
    title = "Points between the best and the worst bin"
    chart = BarChart(title, "characteristic", ["point_range"], "0", most_rows=len(run.card.features))
    blocks: list[Block] = [
        Table(tables.model(run), charts=[chart]),
        Table(tables.scaling(run), "From log-odds to points", row_formats=[FINE] * 4 + [COUNT]),
        Text(_FORMULA),
        Table(tables.estimates(run.card), "Each bin's estimate", formats={"log-odds": FINE}),
    ]
    note = f"{_METHODS[run.card.method]} IV is on the card's own bins, so it may differ from the IV sheet's."
    return Section("Model", "The regression behind the card", note, blocks)


def overrides_section(result: RunResult) -> Section:
    note = "Gini on the test rows, for this card and for one refitted without the override. A negative cost is a gain."
    if not result.development.test:
        note = "There are no test rows, so the overrides' cost in Gini can't be measured."
    table = Table(tables.overrides(result), main=True)
    return Section("Overrides", "The analyst's overrides and their cost", note, [table])
