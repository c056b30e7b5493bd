import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest

import scorecard
from scorecard.report import columns
from scorecard.report.content import BarChart, LineChart, Section, Table, Text, Tone
from scorecard.report.excel.workbook import write_workbook
from scorecard.report.html import to_html


def workbook_of(folder, *sections):
    write_workbook(sections, folder, lambda _: None)
    return openpyxl.load_workbook(folder / "report.xlsx")


def texts(html, *tags):
    return [element.text for element in ElementTree.fromstring(html).iter() if element.tag in tags]


@pytest.mark.parametrize("text", ["=1+1", "#N/A", "<script>a & b</script>", "$5 to $10", '"><b>'])
def test_users_text_stays_text_in_both_renderers(text, tmp_path):
    section = Section("Sheet", text, text, [Text([text], text), Table(pd.DataFrame({text: [text]}), text)])
    cells = [cell for cell in workbook_of(tmp_path, section)["Sheet"]["A"] if cell.value]
    assert [(cell.value, cell.data_type) for cell in cells[:7]] == [(text, "s")] * 7
    assert texts(to_html(section), "h3", "em", "h4", "th", "td") == [text] * 6
    assert texts(to_html(section), "p") == [None, text]


@pytest.mark.parametrize(
    ("number", "number_format", "shown"),
    [
        (1234567, columns.COUNT, "1,234,567"),
        (1234.0, columns.WHOLE, "1234"),
        (0.1234, columns.PERCENT, "12.3%"),
        (0.1234, columns.FINE_PERCENT, "12.34%"),
        (0.4, "0%", "40%"),
        (-0.12345, columns.RATIO, "-0.123"),
        (1234.56, columns.TENTHS, "1,234.6"),
        (0.00001, columns.P_VALUE, "< 0.0001"),
        (0.03, columns.P_VALUE, "0.0300"),
        (2, columns.SIGNED, "+2.0"),
        (-2, columns.SIGNED, "-2.0"),
        (0, columns.SIGNED, "0.0"),
        (0.1 + 0.2, "General", "0.3"),
    ],
)
def test_a_number_reads_as_in_a_spreadsheet(number, number_format, shown):
    assert columns.formatted(number, number_format) == shown


def test_both_renderers_show_the_same_headings_formats_and_tones(tmp_path):
    frame = pd.DataFrame({"flags": ["leakage, chance", "chance", None], "bad_rate": [0.25, np.nan, 0.5]})
    table = Table(frame, tones={"flags": {"leakage": Tone.BAD}}, marked=[False, False, True])
    section = Section("Flags", "Title", "Note", [table])
    colours = [Tone.BAD.value, None, None, None, Tone.NOTABLE.value, Tone.NOTABLE.value]

    sheet = workbook_of(tmp_path, section)["Flags"]
    assert [cell.value for cell in sheet[4][:2]] == ["Flags", "Bad rate"]
    assert (sheet["B5"].value, sheet["B5"].number_format) == (0.25, "0.0%")
    fills = [cell.fill for row in sheet["A5:B7"] for cell in row]
    assert [fill.start_color.rgb[2:] if fill.patternType else None for fill in fills] == colours

    html = to_html(section)
    assert texts(html, "th", "td") == ["Flags", "Bad rate", "leakage, chance", "25.0%", "chance", None, None, "50.0%"]
    styles = [cell.get("style") for cell in ElementTree.fromstring(html).iter("td")]
    assert [style.partition("background:#")[2][:6] or None for style in styles] == colours


def test_charts_read_their_tables_cells_and_the_first_sheet_links_to_the_rest(tmp_path):
    frame = pd.DataFrame({"cutoff": [500, 510, 520], "pd": [0.3, 0.2, 0.1]})
    charts = [BarChart("Bars", "cutoff", ["pd"], "0%", most_rows=2), LineChart("Line", "cutoff", ["pd"], "0%")]
    second = Section("PDs", "PD by cut-off", "Note", [Table(frame, main=True, charts=charts)])
    workbook = workbook_of(tmp_path, Section("Summary", "Title", "", []), second)
    bars, line = workbook["PDs"]._charts
    assert (bars.series[0].val.numRef.f, line.series[0].yVal.numRef.f) == ("'PDs'!$B$5:$B$6", "'PDs'!$B$5:$B$7")
    assert (line.x_axis.scaling.min, line.x_axis.scaling.max) == (500, 520)
    assert workbook["Summary"]["A4"].hyperlink.location == "'PDs'!A1"
    assert workbook["Summary"]["B4"].value == "PD by cut-off"


def test_a_notebook_shows_the_headline_every_finding_and_the_card(german):
    protected = {f"gender_{number}": ["male", "female"] * 500 for number in range(16)}
    result = scorecard.develop(german.assign(**protected), target="Target", bad=2, evaluation={"folds": 0})
    html = result._repr_html_()
    paragraphs = "\n".join(filter(None, texts(html, "p", "td")))
    assert f"its Gini is {result.metrics['test']['gini']:.2f}" in paragraphs
    assert len(result.findings) > 15 and all(finding.text in paragraphs for finding in result.findings)
    card = ElementTree.fromstring(html).findall("table")[-1]
    shown = {(row[0].text, row[1].text, int(row[2].text)) for row in card.find("tbody")}
    bins = result.card.table().query("count > 0")
    assert set(zip(bins["feature"], bins["bin"], bins["points"], strict=True)) <= shown

    name = "Duration_in_month"
    check = scorecard.monitor(result.card, german.assign(**{name: german[name] * 30}))
    rows = [[cell.text for cell in row] for row in ElementTree.fromstring(check._repr_html_()).iter("tr")]
    assert [name, f"{check.psi[name]:.3f}", "shifted"] in [[*row[:2], *row[3:4]] for row in rows]


def test_sections_are_made_without_openpyxl():
    modules = "import sys, scorecard.report.run.sections, scorecard.report.monitor.sections"
    subprocess.run([sys.executable, "-c", f"{modules}; assert 'openpyxl' not in sys.modules"], check=True)
