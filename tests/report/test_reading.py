"""What a reader meets in a workbook: the verdict, the Data sheet, pages, fonts and the monitoring trend."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

import scorecard
from scorecard.findings import Finding
from scorecard.labels import Labels
from scorecard.report.columns import PERCENT, RATIO, formatted
from scorecard.report.content import LineChart, Section, Table, Tone
from scorecard.report.excel.pages import page_ends
from scorecard.report.excel.workbook import write_workbook
from scorecard.report.findings import finding_line, findings_blocks, findings_sections, verdict
from scorecard.report.periods import period_plot
from scorecard.report.plots import renderer
from scorecard.report.plots.drawing import Plot
from scorecard.report.plots.fonts import NO_FONT
from scorecard.report.run import ranges
from scorecard.report.run.data import data_section
from scorecard.report.run.sections import run_sections
from tests.books import loans

STOP, REVIEW, NOTE = Finding("shifted", "It moved.", "dti"), Finding("few_bads", "Few."), Finding("dates", "Dates.")


@pytest.mark.parametrize(
    ("findings", "words", "tone"),
    [
        ([STOP, REVIEW, NOTE, NOTE], "no (1 stop, 1 finding to review, 2 notes)", Tone.BAD),
        ([REVIEW], "look (1 finding to review)", Tone.CAUTION),
        ([Finding("too_good", "High.", accepted="Checked")], "yes (1 note)", Tone.GOOD),
        ([], "yes (no findings)", Tone.GOOD),
    ],
)
def test_the_verdict_follows_the_gravest_finding(findings, words, tone):
    text = verdict(findings, stop="no", review="look", clear="yes")
    assert (text.paragraphs, text.tone) == ([f"Verdict: {words}."], tone)


def test_each_finding_is_shown_once_with_its_level_label_and_action():
    findings, labels = [STOP, REVIEW, *[NOTE] * 20], Labels({"dti": "Debt to income"})
    first, (rest,) = findings_blocks(findings, labels)[0], findings_sections(findings, labels)
    assert first.frame.iloc[0].tolist() == ["Stop (shifted)", "Debt to income: It moved.", STOP.action]
    assert first.columns()[0].tones[:3] == [Tone.BAD, Tone.CAUTION, Tone.MUTED]
    assert len(first.frame) + len(rest.tables[0].frame) == len(findings)
    assert finding_line(STOP, labels).startswith("Stop (shifted): Debt to income (dti): It moved.")
    assert finding_line(Finding("watch", "A little.", "dti"), labels).startswith("Review (watch): Debt to income: A")


@pytest.fixture(scope="module")
def book():
    frame = loans()
    frame.loc[:99, "income"], frame.loc[100:299, "income"] = np.nan, -999
    settings = {"features": {"income": {"special": [-999]}}, "evaluation": {"folds": 0}}
    return frame, scorecard.develop(frame, target="bad", bad=1, **settings)


def test_ranges_and_percentiles_leave_out_blanks_and_special_codes(book):
    frame, result = book
    (table,) = (each for each in data_section(result.development).tables if each.heading == "Numeric columns")
    row, values = table.frame.set_index("column").loc["income"], np.sort(frame["income"][300:].dropna())
    assert (row["missing"], row["special_share"]) == pytest.approx((frame["income"].isna().mean(), 0.1))
    assert (row["lowest"], row["highest"]) == (values[0], values[-1])
    assert row["median"] == values[(len(values) - 1) // 2]
    assert (values <= row["percentile 99"]).mean() == pytest.approx(0.99, abs=0.002)


def test_on_a_large_table_percentiles_are_sampled_and_the_ends_exact(book, monkeypatch):
    frame, result = book
    monkeypatch.setattr(ranges, "sampled_share", lambda table: 0.25)
    low, _, _, median, _, _, high = ranges.ranges(result.development.dataset.table, {"debt": ()})["debt"]
    assert (low, high) == (frame["debt"].min(), frame["debt"].max())
    assert (frame["debt"] <= median).mean() == pytest.approx(0.5, abs=0.07)


def test_sheets_follow_the_topics_and_none_is_empty(book):
    sections = [each for each in run_sections(book[1], {"seed": 0}, None) if isinstance(each, Section)]
    places = [list(type(each.topic)).index(each.topic) for each in sections]
    assert places == sorted(places) and sections[0].blocks[0].paragraphs[0].startswith("Verdict")
    assert all(len(table.frame) for each in sections for table in each.tables)


def test_a_page_ends_before_a_picture_and_not_in_it():
    assert page_ends([10] * 25, [], 100) == [10, 20]
    assert page_ends([10] * 25, [range(8, 14)], 100) == [7, 17]
    assert page_ends([10] * 25, [range(2, 24)], 100) == [10, 20]  # it fits no page


def test_a_legend_is_not_drawn_over_its_chart(tmp_path):
    frame = pd.DataFrame({"cutoff": [1, 2], "gini": [0.1, 0.2], "ks": [0.2, 0.3]})
    table = Table(frame, charts=[LineChart("Lines", "cutoff", ["gini", "ks"], "0.0")])
    write_workbook([Section("Chart", "Title", "", [table])], tmp_path, lambda _: None)
    sheet = openpyxl.load_workbook(tmp_path / "report.xlsx")["Chart"]
    assert sheet._charts[0].legend.overlay is False and sheet["A2"].value == "Cut-offs are in points."


def test_gini_bad_rate_and_psi_each_have_their_own_axis():
    table = pd.DataFrame({"period": ["a", "b"], "psi": [0.01, 0.02], "bad_rate": [0.05, 0.06], "gini": [0.5, 0.6]})
    panels = renderer.show(period_plot(table)).child_axes
    drawn = {panel.get_ylabel(): list(panel.lines[0].get_ydata()) for panel in panels}
    assert drawn == {"Gini": [0.5, 0.6], "Bad rate": [0.05, 0.06], "Score PSI": [0.01, 0.02]}


# Matplotlib ships a font with the first letter, though its usual one lacks it. No font has the second.
@pytest.mark.parametrize(("letter", "footnote"), [("\N{SCRIPT SMALL G}", []), ("\U0008abcd", [NO_FONT])])
def test_a_letter_is_drawn_in_a_font_that_has_it_or_the_plot_says_that_none_does(letter, footnote):
    figures = []

    def draw(ax):
        ax.set_title(letter)
        figures.append(ax.figure)

    assert (NO_FONT.encode() in renderer.render(Plot(draw))) == bool(footnote)
    assert [text.get_text() for text in figures[-1].texts] == footnote
    assert (len(figures[-1].axes[0].title.get_fontfamily()) > 1) == (not footnote)


def test_a_half_rounds_up_as_in_a_spreadsheet():
    assert [formatted(0.0625, PERCENT), formatted(0.5125, RATIO), formatted(-1e-9, RATIO)] == ["6.3%", "0.513", "0.000"]


def test_monitor_shows_the_earlier_checks_of_its_model_coloured_by_gini_and_calibration(book, command, tmp_path):
    model, other, out = tmp_path / "model.json", tmp_path / "other.json", tmp_path / "checks"
    model.write_bytes(book[1].card.to_json())
    other.write_bytes(book[1].card.to_json() + b"\n")
    frame = book[0]
    noise = np.random.default_rng(0).random(len(frame)) < 0.7
    for name, rows, card in (
        ("may", frame, other),
        ("june", frame, model),
        ("july", frame.assign(bad=1 * noise), model),
    ):
        rows.to_csv(tmp_path / f"{name}.csv", index=False)
        command("monitor", card, tmp_path / f"{name}.csv", "--out", out)
    workbook = openpyxl.load_workbook(max(out.glob("2*")) / "report.xlsx")
    header, *rows = workbook["Trend"].iter_rows(min_row=4)
    columns = {cell.value: [row[place] for row in rows] for place, cell in enumerate(header)}
    colours = {name: [cell.fill.start_color.rgb[2:] for cell in cells] for name, cells in columns.items()}
    assert [cell.value for cell in columns["Data"]] == ["june.csv", "july.csv"]
    assert colours["Status"] == [Tone.GOOD.value] * 2
    assert colours["Gini"] == [Tone.GOOD.value, Tone.BAD.value] and colours["Bad rate"][1] == Tone.BAD.value
    assert "1 check of another model" in workbook["Trend"]["A2"].value
    assert workbook["Summary"]["A3"].fill.start_color.rgb[2:] == Tone.BAD.value


def test_a_misspelt_column_in_the_dictionary_is_a_note(config_for, command, summary_of, tmp_path):
    (tmp_path / "labels.csv").write_text("column,label\ndebt,Debt\nincmoe,Income\n")
    assert command("run", config_for(loans(), data={"dictionary": "labels.csv"})).exit_code == 0
    (note,) = (each for each in summary_of(tmp_path / "out" / "latest")["findings"] if each["code"] == "label_unused")
    assert note["level"] == "note" and "incmoe. Did you mean income?" in note["text"]
