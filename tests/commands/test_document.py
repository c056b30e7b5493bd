import json
import shutil
import zipfile

import docx
import openpyxl
import pandas as pd
import pytest
import yaml
from click.testing import CliRunner
from docx.table import Table as WordTable

import scorecard
from pipelines.cli import cli
from scorecard.report.columns import shown_as
from scorecard.report.content import TO_FILL_IN, Topic
from tests.books import ROOT, loans

HOSTILE = ["=1+1", "<w:t>a & b</w:t>", "{ INCLUDETEXT x }", "$x^$ 收入"]
OWNER = {"title": "Loans <2024>", "owner": "Retail risk", "purpose": "New loans.\nNot for pricing.", "data": "The CRM."}
OWNER |= {"bad_definition": "90 days past due in 12 months", "limitations": "Salaried\x07 applicants only."}


def everything_in(document):
    cells = [cell.text for table in document.tables for row in table.rows for cell in row.cells]
    return [paragraph.text for paragraph in document.paragraphs] + cells


def chapter(document, topic):
    """The text between its heading and the next."""
    found, inside = [], False
    for item in document.iter_inner_content():
        if isinstance(item, WordTable):
            found += [cell.text for row in item.rows for cell in row.cells if inside]
        elif item.style.name == "Heading 1":
            inside = item.text.endswith(topic.value)
        elif inside:
            found.append(item.text)
    return "\n".join(found)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """A run folder that was moved away from its config and data, which are gone, and its document."""
    source, kept = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("kept")
    frame = loans().rename(columns={"debt": HOSTILE[0], "income": HOSTILE[3]})
    frame["region"] = frame["region"].replace({"north": HOSTILE[1], "east": HOSTILE[2]})
    frame.assign(branch="one").to_csv(source / "loans.csv", index=False)
    config = {"data": {"path": "loans.csv"}, "target": {"column": "bad", "bad": 1}, "evaluation": {"folds": 2}}
    config |= {"document": OWNER, "accept": {"constant": "One branch so far"}, "selection": {"force": ["region"]}}
    config |= {"policy": {"approval_rate": 0.7, "refer": 10}, "grades": {"A": 0.1, "B": 1}, "segments": ["region"]}
    (source / "loans.yaml").write_text(yaml.safe_dump(config))
    assert CliRunner().invoke(cli, ["run", str(source / "loans.yaml")], catch_exceptions=False).exit_code == 0
    shutil.copytree(source / "reports" / "latest", kept / "run")
    shutil.rmtree(source)
    arguments = ["document", str(kept / "run"), "--out", str(kept / "model.docx")]
    assert CliRunner().invoke(cli, arguments, catch_exceptions=False).exit_code == 0
    return kept / "run", docx.Document(kept / "model.docx")


def test_every_row_of_figures_in_the_workbook_is_in_the_document(written):
    run, document = written
    by_first_cell = {}
    for row in (row for table in document.tables for row in table.rows):
        texts = [cell.text for cell in row.cells]
        by_first_cell.setdefault(texts[0], set()).update(texts)
    checked = 0
    for sheet in openpyxl.load_workbook(run / "report.xlsx"):
        if sheet.title == "Bins" or sheet.title.startswith("Calculator"):
            continue
        for row in sheet.iter_rows():
            if numbers := [cell for cell in row if isinstance(cell.value, int | float)]:
                shown = {shown_as(cell.value, cell.number_format) for cell in numbers}
                assert shown <= by_first_cell[shown_as(row[0].value, row[0].number_format)], sheet.title
                checked += len(numbers)
    assert checked > 500


def test_its_chapters_hold_the_runs_own_figures_hashes_and_reasons(written):
    run, document = written
    summary = json.loads((run / "summary.json").read_text())
    assert all(chapter(document, topic).strip() for topic in Topic)
    assert f"{summary['metrics']['test']['gini']:.3f}" in chapter(document, Topic.PERFORMANCE)
    assert summary["data"]["sha256"] in chapter(document, Topic.RECORD)
    assert summary["model"]["sha256"] in chapter(document, Topic.RECORD)
    assert "Strategy curve" in chapter(document, Topic.POLICY)
    assert "One branch so far" in chapter(document, Topic.OVERRIDES)
    assert "90 days past due in 12 months" in chapter(document, Topic.BAD_DEFINITION)
    assert "New loans.\nNot for pricing." in chapter(document, Topic.PURPOSE)
    assert "was not tested" in chapter(document, Topic.STABILITY)
    assert not any(paragraph.text.startswith(TO_FILL_IN) for paragraph in document.paragraphs)
    rows = {tuple(cell.text for cell in row.cells[:3]) for table in document.tables for row in table.rows}
    bins = scorecard.load(run).table().query("count > 0")
    assert set(zip(bins["feature"], bins["bin"], bins["points"].astype(str), strict=True)) <= rows


def test_users_text_stays_text(written):
    run, document = written
    texts = everything_in(document)
    assert {*HOSTILE, OWNER["title"], "Salaried\\x07 applicants only."} <= set(texts)
    body = zipfile.ZipFile(run.parent / "model.docx").read("word/document.xml").decode()
    assert "instrText" not in body and "fldSimple" not in body


def test_what_the_owner_has_not_said_is_marked(command, tmp_path):
    scorecard.develop(loans(), target="bad", bad=1, evaluation={"folds": 0, "test_share": 0}).save(tmp_path / "run")
    result = command("document", tmp_path / "run", "--out", tmp_path / "model.docx")
    assert result.exit_code == 0 and "to be filled in" in result.stdout
    document = docx.Document(tmp_path / "model.docx")
    marked = " ".join(run.text for each in document.paragraphs for run in each.runs if run.font.highlight_color)
    assert all(f"document.{key}" in marked for key in OWNER.keys() - {"title"})
    assert "No rows were held out" in chapter(document, Topic.LIMITATIONS)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.json", "{}", "has changed since the run"),
        ("model.json", None, "is not a folder that `scorecard run` wrote"),
        ("document.json", '{"format": 1, "docu', "is damaged"),
        ("document.json", None, "has no document.json"),
        ("document.json", '{"format": 2}', "another release"),
        ("plots/roc.png", None, "missing or damaged"),
        ("plots/score_distribution.png", "text", "missing or damaged"),
    ],
)
def test_a_folder_that_was_changed_gives_a_message_and_no_file(written, command, tmp_path, file, content, message):
    run = shutil.copytree(written[0], tmp_path / "run")
    (run / file).unlink()
    if content:
        (run / file).write_text(content)
    result = command("document", run, "--out", tmp_path / "model.docx")
    assert result.exit_code == 2 and message in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


def test_a_folder_of_format_1_gets_its_own_figures_and_marks_the_rest(written, command, tmp_path):
    old = shutil.copytree(ROOT / "tests" / "formats" / "1", tmp_path / "old")
    recorded = json.loads((old / "summary.json").read_text())
    for side, interval in {"test": [0.4, 0.62], "train": [0.65, 0.76]}.items():
        recorded["metrics"][side]["intervals"] = dict.fromkeys(recorded["metrics"][side], interval)
    (old / "summary.json").write_text(json.dumps(recorded))
    (old / "plots").mkdir()
    shutil.copy(written[0] / "plots" / "roc.png", old / "plots")
    assert command("document", old, "--out", tmp_path / "model.docx").exit_code == 0
    document = docx.Document(tmp_path / "model.docx")
    assert all(chapter(document, topic).strip() for topic in Topic) and len(document.inline_shapes) == 1
    summary = chapter(document, Topic.SUMMARY)
    assert (
        "No verdict" in summary
        and "Gini\n0.508\n0.400\n0.620\n0.706" in summary
        and "IV 0.450 on train falls" in summary
    )
    assert "Not recorded by release 0.1.0" in chapter(document, Topic.FAIRNESS)
    assert "not in the run folder: cutoffs" in chapter(document, Topic.POLICY)
    for item in scorecard.load(old).characteristics:
        for label, points in list(zip(item.bins.labels, item.points, strict=True))[item.bins.ordinary]:
            assert f"{label}\n{points}\n" in chapter(document, Topic.CARD)


@pytest.mark.parametrize(
    ("was", "now", "message"), [('"cutoff": 521', '"cutoff": 500', "has changed"), ('"gates": []', '"x": 0', "'gates'")]
)
def test_a_folder_of_format_1_that_was_changed_is_refused(command, tmp_path, was, now, message):
    old = shutil.copytree(ROOT / "tests" / "formats" / "1", tmp_path / "old")
    (old / "summary.json").write_text((old / "summary.json").read_text().replace(was, now))
    result = command("document", old, "--out", tmp_path / "model.docx")
    assert result.exit_code == 2 and message in result.stderr


def test_the_score_psi_is_the_same_in_the_summary_the_workbook_and_the_document(written):
    folder, document = written
    psi = json.loads((folder / "summary.json").read_text())["metrics"]["test"]["psi"]
    sentence = f"The score's PSI from train to test is {psi:.3f} (stable)."
    assert sentence in chapter(document, Topic.STABILITY)
    assert any(sentence in row for row in openpyxl.load_workbook(folder / "report.xlsx")["Performance"].values)


def test_a_wrong_name_says_what_to_do(written, command, tmp_path):
    wrong = command("document", written[0], "--out", tmp_path / "model.pdf")
    assert wrong.exit_code == 2 and ".docx" in wrong.stderr


def test_long_tables_of_candidates_are_cut_and_say_so(command, config_for, tmp_path):
    frame = loans(600).join(pd.DataFrame({f"flat_{number}": ["same"] * 600 for number in range(170)}))
    assert command("run", config_for(frame)).exit_code == 0
    assert command("document", tmp_path / "out", "--out", tmp_path / "model.docx").exit_code == 0
    document = docx.Document(tmp_path / "model.docx")
    assert max(len(table.rows) for table in document.tables) == 151
    assert any("The sheet Selection has the rest" in paragraph.text for paragraph in document.paragraphs)
