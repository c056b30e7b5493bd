"""Seeded random expressions, each with DuckDB's own way to say the same, and rows to try them on."""

import random

import pandas as pd

from scorecard.expressions.expression import Derived
from scorecard.expressions.tree import Input

INPUTS = [
    Input(name="a", kind="numeric", special=[-999]),
    Input(name="b", kind="numeric"),
    Input(name="net pay", kind="numeric"),
    Input(name="c", kind="categorical"),
    Input(name="k", kind="categorical"),
    Input(name="opened", kind="date"),
    Input(name="applied", kind="date"),
]
DATES = ["2020-01-31", "2020-02-29", "2020-03-31", "2021-02-28", "2019-12-15", "1969-07-20", "2020-03-01", None]
VALUES = {
    "a": [0, 1, 3, 7, -2, 30, 100, -999, None],
    "b": [0, 2, 3, 10, -4, 100, None],
    "net pay": [0.0, 0.1, 0.2, 1.2, 0.7, -2.5, 1234.56, None],
    "c": ["own", "rent", "O'Brien", "2", "Own", None],
    "k": ["own", "2", "x", None],
    "opened": DATES,
    "applied": DATES,
}


def random_rows(count, seed=0):
    pick = random.Random(seed).choice
    return pd.DataFrame({name: [pick(values) for _ in range(count)] for name, values in VALUES.items()})


def derive(texts, inputs=INPUTS):
    features, inputs = [], list(inputs)
    for name, text in texts.items():
        features.append(Derived.of(text, inputs, f"derived.{name}", name=name))
        inputs.append(Input(name=name, kind=features[-1].kind))
    return features


def _months(start, end):
    return f"(12 * date_part('year', age({end}, {start})) + date_part('month', age({end}, {start})))"


def _known(function):
    return f"CASE WHEN {{0}} IS NOT NULL AND {{1}} IS NOT NULL THEN {function}({{0}}, {{1}}) END"


# By type: our text, the types of its arguments, and DuckDB's text where that differs.
LEAVES = {
    "n": [("a", "NULLIF(a, -999)"), ("b", "b"), ('"net pay"', '"net pay"')],
    "t": [("c", "c"), ("k", "k")],
    "d": [("opened", "opened"), ("applied", "applied")],
    "q": [(text, text) for text in ("(a = -999)", "(a NOT IN (-999, 3))", "(b > 2)", "(c = 'own')")],
}
FORMS = {
    "n": [
        *((f"({{0}} {sign} {{1}})", "nn", None) for sign in "+-*"),
        ("({0} / {1})", "nn", "({0} / NULLIF({1}, 0))"),
        ("({0} / 3)", "n", None),
        ("({0} + 0.1)", "n", None),
        ("(-{0})", "n", None),
        ("ABS({0})", "n", None),
        ("COALESCE({0}, {1})", "nn", None),
        ("COALESCE({0}, 7)", "n", None),
        ("NULLIF({0}, 3)", "n", None),
        ("LEAST({0}, {1})", "nn", _known("LEAST")),
        ("GREATEST({0}, {1})", "nn", _known("GREATEST")),
        ("CASE WHEN {0} THEN {1} ELSE {2} END", "qnn", None),
        ("CASE WHEN {0} THEN 1 WHEN {1} THEN {2} END", "qqn", None),
        ("({0} + {1})", "qn", "(CAST({0} AS DOUBLE) + {1})"),
        ("DATEDIFF(day, {0}, {1})", "dd", "CAST({1} - {0} AS DOUBLE)"),
        ("DATEDIFF(month, {0}, {1})", "dd", f"CAST({_months('{0}', '{1}')} AS DOUBLE)"),
    ],
    "q": [
        *((f"({{0}} {sign} {{1}})", "nn", None) for sign in ("<", "<=", ">", ">=", "=", "<>")),
        *((f"({{0}} {word} {{1}})", "qq", None) for word in ("AND", "OR")),
        *(("({0} IS NULL)", kind, None) for kind in "ntdq"),
        ("(NOT {0})", "q", None),
        ("({0} BETWEEN 0 AND 3)", "n", None),
        ("({0} IN (1, 3, NULL))", "n", None),
        ("({0} NOT IN ('own', 'O''Brien', '2'))", "t", None),
        ("({0} = {1})", "tt", None),
        ("({0} < {1})", "dd", None),
        ("COALESCE({0}, FALSE)", "q", None),
    ],
    "t": [("COALESCE({0}, 'none')", "t", None), ("CASE WHEN {0} THEN 'x' ELSE {1} END", "qt", None)],
    "d": [("COALESCE({0}, DATE '2020-02-15')", "d", None), ("LEAST({0}, {1})", "dd", _known("LEAST"))],
}


def random_expression(rng, kind, depth):
    if not depth:
        return rng.choice(LEAVES[kind])
    ours, kinds, theirs = rng.choice(FORMS[kind])
    parts = [random_expression(rng, each, rng.randrange(depth)) for each in kinds]
    return ours.format(*(part[0] for part in parts)), (theirs or ours).format(*(part[1] for part in parts))


def random_expressions(count, seed=0, depth=3):
    rng = random.Random(seed)
    return [random_expression(rng, rng.choice("nnnqqt"), depth) for _ in range(count)]
