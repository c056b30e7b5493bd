"""The hidden sheet behind the Calculator: each characteristic's bins, and the formulas that find one for a value.

Only functions that Excel 2016 and LibreOffice share are used. Text is matched with EXACT, since MATCH, VLOOKUP and
COUNTIF ignore case and take * and ? for wildcards.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from openpyxl.utils import get_column_letter, quote_sheetname
from openpyxl.worksheet.worksheet import Worksheet

from scorecard.binning.rules import Rule
from scorecard.card.characteristic import Characteristic
from scorecard.export.cells import put
from scorecard.export.values import no_number_texts, raw_rules
from scorecard.expressions.tree import Input
from scorecard.options import ReadOptions

# Each list has its own columns, after the working cells.
_STEPS = ("Characteristic", "Typed", "Blanks as spaces", "Trimmed", "Before the mark", "Value", "Bin number")
_LISTS = {"bins": ("Bin", "Points", "Note"), "keys": ("Compared with", "Its bin number"), "values": ("Listed",)}
_DIGITS = '{"0","1","2","3","4","5","6","7","8","9"}'


@dataclass(frozen=True)
class Found:
    """Formulas for what a typed value brings, and the range of its categories."""

    label: str
    points: str
    note: str
    choices: str | None


class Lookup:
    """The hidden sheet. Each bin has a row, and two with no points follow: not a number, and out of range."""

    def __init__(self, sheet: Worksheet, reading: ReadOptions) -> None:
        self.sheet, self.reading = sheet, reading
        self.prefix = f"{quote_sheetname(sheet.title)}!"
        self.next_row = dict.fromkeys(["steps", *_LISTS], 2)
        self.columns: dict[str, int] = {}
        headers = list(_STEPS)
        for name, titles in _LISTS.items():
            self.columns[name] = len(headers) + 1
            headers += titles
        sheet.append(headers)

    def add(self, item: Characteristic, notes: Sequence[str], entry: str) -> Found:
        """`entry` is the cell that the analyst types in, and `notes` has one for each bin and the two after them."""
        text, stem, value, number = self._read(item.name, entry)
        choices = None
        if item.bins.kind == "numeric":
            read = _as_number(entry, text, self.reading.decimal or ".", flag=item.bins.is_flag)
        else:
            read = _as_category(text, stem)
            if levels := sorted(item.bins.level_bins):
                choices = self.prefix + self._write("values", levels)[0]
        self.sheet[value] = f"={read}"
        # An error typed or pasted in is no value that can be scored.
        self.sheet[number] = f"=IFERROR({self._bin_number(item, text, value)},{_row(item.bins.not_a_number)})"
        return self._found(item, notes, number, choices)

    def add_derived(self, item: Characteristic, notes: Sequence[str], value: str, faults: tuple[str, str]) -> Found:
        """`value` is the feature's cell. `faults` say if an input can't be read, and if one is out of range."""
        number = f"IF({faults[1]},{_row(item.bins.out_of_range)},{self._bin_number(item, value, value)})"
        number = f"IF({faults[0]},{_row(item.bins.not_a_number)},{number})"
        return self._found(item, notes, self.add_step(item.name, number), None)

    def add_input(self, column: Input, entry: str) -> tuple[str, str]:
        """Cells for the value of a derived feature's input, and for whether it can't be read."""
        text, stem, value, unreadable = self._read(column.name, entry)
        if column.kind == "categorical":
            read, blank = _as_category(text, stem), f'{text}=""'
        else:
            blank = self._is_no_number(text)
            read = _as_number(entry, text, self.reading.decimal or ".", flag=False)
            if column.kind == "date":
                read = _as_date(entry, text)
        self.sheet[value] = f'=IFERROR(IF({blank},"",{read}),"")'
        self.sheet[unreadable] = f'=IFERROR(AND(NOT({blank}),{value}=""),TRUE)'
        return value, unreadable

    def add_step(self, name: str, formula: str) -> str:
        """A cell that works out part of a derived feature."""
        cell = f"F{self._step_row(name)}"
        self.sheet[cell] = f"={formula}"
        return cell

    def add_list(self, values: Sequence[str]) -> str:
        return self._write("values", values)[0]

    def _step_row(self, name: str) -> int:
        row = self.next_row["steps"]
        self.next_row["steps"] += 1
        put(self.sheet[f"A{row}"], name)
        return row

    def _read(self, name: str, entry: str) -> tuple[str, str, str, str]:
        """Starts a row. Gives the cells of the trimmed text and of its part before a dot, and the two that are free."""
        row = self._step_row(name)
        typed, spaced, text, stem, value, number = (f"{column}{row}" for column in "BCDEFG")
        formulas = {typed: _as_text(entry), spaced: _spaced(typed), text: _trimmed(typed, spaced)}
        formulas[stem] = f'LEFT({text},FIND(".",{text}&".")-1)'
        for cell, formula in formulas.items():
            self.sheet[cell] = f"={formula}"
        return text, stem, value, number

    def _is_no_number(self, text: str) -> str:
        return f'OR({text}="",SUMPRODUCT(--EXACT(LOWER({text}),{self.add_list(no_number_texts(self.reading))}))>0)'

    def _found(self, item: Characteristic, notes: Sequence[str], number: str, choices: str | None) -> Found:
        ranges = self._write("bins", [*item.bins.labels, None, None], [*item.points, None, None], notes)
        label, points, note = (f"INDEX({self.prefix}{cells},{self.prefix}{number})" for cells in ranges)
        scored = f"{self.prefix}{number}<{_row(item.bins.not_a_number)}"
        return Found(f'{label}&""', f'IF({scored},{points},"")', f'{note}&""', choices)

    def _bin_number(self, item: Characteristic, text: str, value: str) -> str:
        """The rules as nested IFs. Neighbours of one kind share an IF and a list, since Excel nests only 64 deep."""
        *rules, otherwise = raw_rules(item, self.reading)
        runs = groupby(rules, lambda rule: (rule.when, rule.bin is None))
        branches = [self._branch(item, list(run), text, value) for _, run in runs]
        formula = str(_rule_row(item, otherwise))
        for condition, result in reversed(branches):
            formula = f"IF({condition},{result},{formula})"
        return formula

    def _branch(self, item: Characteristic, rules: list[Rule], text: str, value: str) -> tuple[str, str | int]:
        """Whether any of these rules holds, and the bin number of the first that does."""
        first = rules[0]
        if first.when == "missing" and (item.bins.kind == "categorical" or item.made_from):
            return f'{value}=""', _rule_row(item, first)
        if first.when == "missing":
            return self._is_no_number(text), _rule_row(item, first)
        if first.when == "not_a_number":
            return f"NOT(ISNUMBER({value}))", _rule_row(item, first)
        if first.bin is None:
            left, right = _compared(item, value, f"({first.value!r})")
            return f"{left}{'<' if first.when == 'below' else '>'}{right}", _rule_row(item, first)
        rows: dict[str | float, int] = {}
        for rule in rules:
            for key in rule.levels if rule.when == "in" else [rule.value]:
                rows.setdefault(key, _rule_row(item, rule))
        keys, bins = self._write("keys", list(rows), list(rows.values()))
        left, right = _compared(item, value, keys)
        if first.when == "below":  # the cuts rise
            return f"SUMPRODUCT(--({left}<{right}))>0", f"INDEX({bins},1+SUMPRODUCT(--({left}>={right})))"
        matches = f"EXACT({value},{keys})" if first.when == "in" else f"({left}={right})"
        found = f"SUMPRODUCT(MAX({matches}*{bins}))"
        return f"{found}>0", found

    def _write(self, name: str, *columns: Sequence[Any]) -> list[str]:
        """Adds to the foot of a list, and returns the range of each column."""
        first, ranges = self.next_row[name], []
        self.next_row[name] += len(columns[0])
        for column, values in enumerate(columns, self.columns[name]):
            for row, value in enumerate(values, first):
                put(self.sheet.cell(row, column), value)
            letter = get_column_letter(column)
            ranges.append(f"${letter}${first}:${letter}${self.next_row[name] - 1}")
        return ranges


def _apart(first: str, second: str) -> tuple[str, str]:
    """Two numbers less most of the second, which loses nothing and brings their last digits into view.

    A spreadsheet takes numbers that share 15 digits for equal, so 1.2/3 would reach a cut at 0.4 that Python's misses.
    """
    most = f"{second}*0.999999"
    return f"({first}-{most})", f"({second}-{most})"


def difference(first: str, second: str) -> str:
    """One number less another. A spreadsheet would round a very small result to 0."""
    near = f"ABS({first}-{second})<ABS({second})*1E-9"
    return f"IF({near},{'-'.join(_apart(first, second))},{first}-{second})"


def _compared(item: Characteristic, value: str, points: str) -> tuple[str, str]:
    return _apart(value, points) if item.made_from else (value, points)


def _row(code: int) -> int:
    """A spreadsheet counts from 1."""
    return code + 1


def _rule_row(item: Characteristic, rule: Rule) -> int:
    if rule.bin is not None:
        return _row(rule.bin)
    return _row(item.bins.not_a_number if rule.when == "not_a_number" else item.bins.out_of_range)


def _as_text(entry: str) -> str:
    """A truth value would otherwise be spelled in the spreadsheet's language, or as 1. #N/A is text, as in a file."""
    return f'IF(ISNA({entry}),"#N/A",IF(ISLOGICAL({entry}),IF({entry},"True","False"),{entry}&""))'


def _spaced(text: str) -> str:
    for blank in ("CHAR(9)", "CHAR(10)", "CHAR(13)", "_xlfn.UNICHAR(160)"):
        text = f'SUBSTITUTE({text},{blank}," ")'
    return text


def _trimmed(text: str, spaced: str) -> str:
    """From the first character that is not blank to the last. TRIM would also close up the spaces inside."""
    first, last = f"LEFT(TRIM({spaced}))", f"RIGHT(TRIM({spaced}))"
    times = f'LEN({spaced})-LEN(SUBSTITUTE({spaced},{last},""))'
    end = f"FIND(CHAR(9),SUBSTITUTE({spaced},{last},CHAR(9),{times}))"
    return f'IF(TRIM({spaced})="","",MID(LEFT({text},{end}),FIND({first},{spaced}),LEN({text})))'


def _is_whole(text: str) -> str:
    digits = f'SUMPRODUCT(LEN({text})-LEN(SUBSTITUTE({text},{_DIGITS},"")))'
    return f'{digits}=MAX(1,LEN({text})-EXACT(LEFT({text}),"-"))'


def _as_number(entry: str, text: str, decimal: str, *, flag: bool) -> str:
    """Text counts only if it is a plain number, since a spreadsheet would read 1/2 as a date."""
    plain = _is_whole(f'SUBSTITUTE({text},"{decimal}","",1)')
    number = f'IF(ISNUMBER({entry}),{entry},IF({plain},_xlfn.NUMBERVALUE({text},"{decimal}"," "),""))'
    # Truth values come first, since LibreOffice takes them for numbers.
    true, false = ("1", "0") if flag else ('""', '""')
    return f'IF(EXACT(LOWER({text}),"true"),{true},IF(EXACT(LOWER({text}),"false"),{false},{number}))'


def _as_date(entry: str, text: str) -> str:
    """A date of the spreadsheet's own, or text such as 2024-12-31. A number such as 202412 is no date."""
    year, month, day = (f"VALUE(MID({text},{start},{size}))" for start, size in ((1, 4), (6, 2), (9, 2)))
    date = f"DATE({year},{month},{day})"
    is_iso = f'AND(MID({text},5,1)="-",MID({text},8,1)="-",YEAR({date})={year},MONTH({date})={month})'
    own = f'IF(AND({entry}>1,{entry}<DATE(2200,1,1)),INT({entry}),"")'
    return f'IF(ISNUMBER({entry}),{own},IF({is_iso},{date},""))'


def _as_category(text: str, stem: str) -> str:
    """The rules of `category_label`: 2.00 is 2, 0E-10 is 0, and true in any case is True."""
    zeros = f'EXACT({text},{stem}&"."&REPT("0",MAX(1,LEN({text})-LEN({stem})-1)))'
    truth = f'OR(EXACT(LOWER({text}),"true"),EXACT(LOWER({text}),"false"))'
    zero = f'AND(EXACT(LEFT({text},3),"0E-"),{_is_whole(f"MID({text},4,LEN({text}))")})'
    return f'IF(AND({zeros},{_is_whole(stem)}),{stem},IF({truth},PROPER({text}),IF({zero},"0",{text})))'
