import numpy as np
import pytest

import scorecard
from pipelines.example import write_example


def bins_of(card):
    return {item.name: (item.bins.cuts, item.bins.groups) for item in card.characteristics}


def assert_run_gives_the_card(editor, command, config, out):
    editor.save()
    ran = command("run", config, "--out", out, "--set", "evaluation.folds=0")
    assert ran.exit_code == 0, ran.output
    assert scorecard.load(out / "latest") == editor.card


@pytest.mark.parametrize("method", ["joint", "woe"])
def test_run_gives_the_card_on_screen_after_every_kind_of_edit(method, config, open_editor, command, tmp_path):
    config.write_text(config.read_text() + f"model: {{method: {method}, max_bins: 4}}\n")
    editor = open_editor(config)
    editor.cut("income", [1500, 2000, 2500.5, 4000, 6000])
    editor.edit("move", feature="region", level="north", into=None)
    editor.edit("merge", feature="region", bin=1, into=2)
    editor.edit("place", feature="income", special=None, treatment={"with": "1800"})
    editor.edit("place", feature="debt", special="-1", treatment="worst")
    editor.edit("trend", feature="debt", trend="ascending")
    editor.edit("features", add="noise")
    editor.edit("rebin", feature="debt")
    editor.post("reason", name="income", why="Bands: policy #4")
    income, debt = editor.item("income"), editor.item("debt")
    assert income.bins.cuts == (1500, 2000, 2500.5, 4000, 6000)
    assert income.points[0] == income.points[income.bins.code(1800)]
    assert debt.points[debt.bins.code(-1)] == min(debt.seen_points)
    assert_run_gives_the_card(editor, command, config, tmp_path / "out")
    assert 'why: "Bands: policy #4"' in config.read_text()


def test_run_gives_the_card_with_rejects_derived_features_and_three_samples(open_editor, command, tmp_path):
    config = tmp_path / "book" / "applications.yaml"
    write_example(config.parent, "applications")
    editor = open_editor(config)
    outsider = next(
        row["name"] for row in editor.get("candidates") if row["decision"] != "selected" and not row["barred"]
    )
    editor.cut("dti", [0.1, 0.3])
    shown = editor.edit("features", drop="income", add=outsider)
    assert shown["samples"] == ["training", "test", "out-of-time"]
    assert {"dti", outsider} <= set(editor.card.features) and "income" not in editor.card.features
    assert_run_gives_the_card(editor, command, config, tmp_path / "out")


@pytest.mark.parametrize(
    "policy",
    ["", "policy: {approval_rate: 0.7}\n", "policy:\n  bad_rate: 0.1\n  refer: 10\n  rules: {poor: income < 1500}\n"],
)
def test_the_cut_off_replaces_a_rate_and_moves_no_point(policy, config, open_editor, command, tmp_path):
    config.write_text(config.read_text() + policy)
    editor = open_editor(config)
    opening, foreseen = editor.card, next(row for row in editor.get("cutoffs")["rows"] if row["cutoff"] == 500)
    shown = editor.edit("cutoff", cutoff=500)
    assert (editor.card.cutoff, editor.card.characteristics) == (500, opening.characteristics)
    assert shown["approval_rate"] == pytest.approx(foreseen["approval_rate"])
    editor.post("reason", name=None, why="Agreed with\ncredit risk")
    assert_run_gives_the_card(editor, command, config, tmp_path / "out")
    saved = config.read_text()
    assert "# Cut-off 500: Agreed with credit risk\npolicy:" in saved and "_rate" not in saved and "frozen" not in saved


def test_edits_go_over_an_included_file(config, open_editor, command, tmp_path):
    bins = "features:\n  income: {cuts: [2000], frozen: true, missing: {with: 1}}\n  region: {frozen: true}\n"
    (tmp_path / "bins.yaml").write_text(bins)
    config.write_text(config.read_text() + "include: bins.yaml\nselection: {force: [debt, noise]}\n")
    editor = open_editor(config)
    editor.edit("place", feature="income", special=None, treatment=None)
    editor.edit("features", drop="region")
    editor.edit("features", drop="noise")
    editor.edit("rebin", feature="income")
    assert sorted(editor.card.features) == ["debt", "income"] and editor.item("income").bins.cuts != (2000,)
    assert_run_gives_the_card(editor, command, config, tmp_path / "out")


def test_the_reason_for_a_drop_reaches_the_report(config, open_editor, command, summary_of):
    editor = open_editor(config)
    editor.edit("features", drop="region")
    editor.post("reason", name="region", why="Too coarse to defend")
    editor.save()
    command("run", config)
    assert "Too coarse to defend" in str(summary_of(config.parent / "out" / "latest")["features"]["region"])


def test_an_edit_moves_no_other_cuts_and_can_be_undone_and_redone(config, open_editor):
    editor, text = open_editor(config), config.read_text()
    opening = editor.card
    assert editor.cut("income", [3000])["unsaved"]
    edited = editor.card
    assert bins_of(edited) == bins_of(opening) | {"income": ((3000,), ())}
    editor.edit("features", drop="region")
    editor.post("history", place=1)
    assert editor.card == edited
    editor.save()
    assert editor.post("history", place=0).json["unsaved"] and editor.card == opening
    editor.save()
    assert config.read_text() == text
    editor.post("history", place=2)
    assert "region" not in editor.card.features


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ({"action": "cuts", "feature": "noise", "add": [0]}, "not in the card"),
        ({"action": "cuts", "feature": "region", "add": [0]}, "cuts is for numbers"),
        ({"action": "cuts", "feature": "income", "add": [None]}, "valid number"),
        ({"action": "cuts", "feature": "income", "remove": [0.5]}, "no cut at 0.5"),
        ({"action": "move", "feature": "region", "level": "centre", "into": 1}, "category centre"),
        ({"action": "move", "feature": "region", "level": "east", "into": 0}, "ordinary bin"),
        ({"action": "features", "add": "bad"}, "not a candidate"),
        ({"action": "features"}, "name a feature"),
    ],
)
def test_an_edit_that_cannot_be_made_says_why_and_changes_nothing(edit, words, config, open_editor):
    editor = open_editor(config)
    before, answer = editor.get("card"), editor.post("edit", edit=edit)
    assert answer.status_code == 422 and words in answer.text
    assert editor.get("card") == before


def test_a_barred_feature_stays_out_and_the_last_one_in(loans, config_for, open_editor):
    editor = open_editor(config_for(loans[["income", "bad"]].assign(sex=np.resize(["male", "female"], len(loans)))))
    assert "protected" in editor.post("edit", edit={"action": "features", "add": "sex"}).text
    assert "needs a characteristic" in editor.post("edit", edit={"action": "features", "drop": "income"}).text


def test_an_edit_shows_its_new_findings_and_the_evidence_follows_the_card(config, open_editor):
    editor = open_editor(config)
    shown = editor.cut("income", [2000, 4000, 1e9])
    assert ("empty_bin", "income") in [(each["code"], each["feature"]) for each in shown["findings"] if each["new"]]
    shown = editor.edit("features", drop="region")
    assert "empty_bin" in [each["code"] for each in shown["findings"] if not each["new"]]
    lost = shown["steps"][1]["ginis"]["training"] - shown["steps"][2]["ginis"]["training"]
    region = next(row for row in editor.get("candidates") if row["name"] == "region")
    assert region["decision"] != "selected" and region["gini_change"] == pytest.approx(lost, abs=0.01) and lost > 0.02


@pytest.mark.parametrize("name", ["debt", "noise"])
def test_the_counts_on_screen_are_those_of_the_rows(name, loans, config, open_editor):
    editor = open_editor(config)
    shown, in_test = editor.get("card", name)["feature"], editor.history.fit.run.in_test
    ordinary = (loans[name] != -1) | (name != "debt")
    for sample, rows in (("training", loans[ordinary & ~in_test]), ("test", loans[ordinary & in_test])):
        final = [each for each in shown["bins"] if each["role"] == "ordinary"]
        for cuts, bins in ((shown["cuts"], final), (shown["fine_cuts"], shown["fine"])):
            found = np.digitize(rows[name], cuts)
            assert [each["in"][sample]["rows"] for each in bins] == np.bincount(found, None, len(bins)).tolist()
            assert [each["in"][sample]["bads"] for each in bins] == np.bincount(found, rows["bad"], len(bins)).tolist()
    top = loans[loans[name] >= shown["cuts"][-1]]
    rates = [each["bins"][final[-1]["code"]]["bad_rate"] for each in shown["periods"]["quarter"]]
    assert rates == pytest.approx(top.groupby(top["opened"].dt.quarter)["bad"].mean().tolist())


def test_every_kind_of_column_can_be_looked_at(loans, config_for, open_editor):
    rows = np.arange(len(loans))
    odd = {"blank": np.nan, "one": 1, "word": "a", "key": [f"K{row}" for row in rows], "number": rows, "flag": rows > 9}
    frame = loans.assign(**odd, coded=np.where(rows % 9, loans["region"], "?!"), weight=1 + rows % 3)
    features = {"coded": {"special": ["?!"]}, "region": {"exclude": "not wanted"}}
    editor = open_editor(config_for(frame, data={"weight": "weight", "date": "opened"}, features=features))
    for row in editor.get("candidates"):
        shown = editor.get("card", row["name"])["feature"]
        assert shown["name"] == row["name"] and bool(shown["barred"]) == row["barred"]
        assert sum(side["rows"] for each in shown["bins"] for side in each["in"].values()) == frame["weight"].sum()


def test_hundreds_of_categories_are_shown_in_part_and_any_can_be_moved(loans, config_for, open_editor):
    towns = loans["region"] + (np.arange(len(loans)) % 40).astype(str)
    editor = open_editor(config_for(loans.assign(town=towns), evaluation={"test_share": 0}))
    outside = editor.get("card", "town")["feature"]
    assert sum(each["in"]["training"]["rows"] for each in outside["bins"]) == len(loans)
    editor.edit("features", add="town", drop="region")
    editor.edit("move", feature="town", level=towns.value_counts().index[-1], into=None)
    assert editor.item("town").bins.groups[-1] == (towns.value_counts().index[-1],)
    assert len(editor.get("card", "town")["feature"]["fine"]) == 60


def test_stability_after_edits_is_that_of_a_fresh_fit(config, open_editor):
    editor = open_editor(config)
    editor.edit("features", add="noise")
    editor.cut("debt", [0.2, 0.5])
    editor.edit("rebin", feature="income")
    editor.save()
    edited, fresh = (
        each.history.fit.run.fit_result.choice.eligibility.stability for each in (editor, open_editor(config))
    )
    assert {"debt", "income", "noise"} <= set(editor.card.features)
    assert all(edited[name] == fresh[name] for name in editor.card.features)
