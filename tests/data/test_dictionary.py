import openpyxl
import pytest

from scorecard.config.settings import Config
from scorecard.data.dictionary import read_dictionary, with_labels
from scorecard.data.sources.base import Source
from scorecard.errors import ConfigError

EXPECTED = {"total": ("Total owed", {}), "home": ("Housing", {"1": "Owner, outright", "2": "Tenant"})}


def labels_from(path, source=None, encoding="utf-8", **features):
    source = source or Source("loans", ["total", "home", "bad"])
    data = {"path": "loans.csv", "dictionary": path, "encoding": encoding}
    config = Config(data=data, target={"column": "bad", "bad": 1}, features=features)
    found = with_labels(config.features, read_dictionary(source, config), source.names)
    return {name: (feature.label, feature.labels) for name, feature in found.items()}


@pytest.mark.parametrize(
    "text",
    [
        'column,value,label\nhome,,Housing\nhome,1,"Owner, outright"\nhome,2.0,Tenant\ntotal,,Total owed\n',
        "Variable;Description;Code;Meaning\nHOME;Housing;1;Owner, outright\n;;2;Tenant\nTotal ;Total  owed;;\n",
        "Field Name,Type,Description,Values\ntotal,num,Total owed,0 to 9999\n"
        'home,code,Housing,"1 = Owner, outright; 2 = Tenant"\n',
        'name,label,codes\nhome,Housing,"1: Owner, outright\n2: Tenant"\ntotal,Total owed,\nother,Not in the data,\n',
        "Loan dictionary\n\nNo,Row,Description,Value\n"
        '1,home,Housing,"1=Owner, outright, 2=Tenant"\n2,total,Total owed,\n',
        'column,label,value,value_label\nhome,Housing,1,"Owner, outright"\nhome,Housing,2,Tenant\ntotal,Total owed,,\n',
    ],
)
def test_the_usual_layouts_agree(tmp_path, text):
    (tmp_path / "d.csv").write_text(text)
    assert labels_from(tmp_path / "d.csv") == EXPECTED


@pytest.mark.parametrize("header", ["", "Spalte,Bedeutung\n"])
def test_two_columns_need_no_known_headings(tmp_path, header):
    (tmp_path / "d.csv").write_text(header + "home,Behausung\ntotal,Höhe\n", encoding="cp1252")
    assert labels_from(tmp_path / "d.csv", encoding="cp1252") == {"home": ("Behausung", {}), "total": ("Höhe", {})}


def test_a_workbook_with_a_cover_and_merged_cells(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Data dictionary, version 3"])
    sheets = {
        "Columns": [["Loans"], [], ["Variable", "Label"], ["home", "Housing"], ["total", "Total owed"]],
        "Empty": [],
        "Codes": [["Variable", "Code", "Label"], ["home", 1, "Owner, outright"], [None, 2, "Tenant"]],
    }
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook["Codes"].merge_cells("A2:A3")
    workbook.save(tmp_path / "d.xlsx")
    assert labels_from(tmp_path / "d.xlsx") == EXPECTED


def test_the_config_wins_over_the_dictionary_and_that_over_the_file(tmp_path):
    source = Source("loans", ["total", "home", "age", "bad"])
    source.labels = dict.fromkeys(["total", "home", "age"], "File")
    source.value_labels = {"home": dict.fromkeys("123", "File")}
    (tmp_path / "d.csv").write_text("column,value,label\ntotal,,Dict\nhome,,Dict\nhome,1,Dict\nhome,2,Dict\n")
    assert labels_from(tmp_path / "d.csv", source, home={"label": "Config", "labels": {1: "Config"}}) == {
        "home": ("Config", {"1": "Config", "2": "Dict", "3": "File"}),
        "total": ("Dict", {}),
        "age": ("File", {}),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("column,label\nhome,Housing\nhome,Address\n", "gives home two labels"),
        ("column,value,label\nhome,1,Owner\nhome,1,Tenant\n", "the value 1 of home two labels"),
        ("column,label\nage,Age\n", "no label for any column"),
        (None, "data.dictionary: There is no"),
    ],
)
def test_a_dictionary_that_cannot_be_used_says_why(tmp_path, text, message):
    if text:
        (tmp_path / "d.csv").write_text(text)
    with pytest.raises(ConfigError, match=message):
        labels_from(tmp_path / "d.csv")
