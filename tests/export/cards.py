"""Cards and rows that are hard to export, and the comparison with Python."""

import math
import unicodedata

import numpy as np
import pandas as pd

from scorecard.binning.bins import Bins
from scorecard.card.card import Card
from scorecard.card.characteristic import Characteristic
from scorecard.export.check_rows import check_rows

LEVELS = [
    *("own", "Own", "missing", "NA", "NaN", "NULL", "a,b", 'say "hi"', "O'Brien", "'); DROP TABLE applicants; --"),
    *("back\\slash", "ends\\", "\\n", "50%", "a*", "a?c", "~", ".*", "[x]", "<b>&amp;", "R&D", "${x}", ":name", "%s"),
    *("=1+1", "@home", "-x", "#N/A", "two  spaces", "two spaces", "line\nbreak", "tab\there", "007", "7", "1-2"),
    *("café", "cafe", "città", "東京", "ok 🙂", "long" * 80),
]
TEXT, RATIO = 'it\'s "odd" [a]`b` \\ <&> --', "ratio.a b"


def characteristic(name, bins, seed=0, **more):
    """Each bin has points of its own, so that a value in the wrong bin shows in the score."""
    bins = Bins(**bins)
    points = np.random.default_rng(seed).permutation(bins.size) * 3 - 7
    counts = [*range(1, bins.size), 0]
    fields = {"reason": f"Why {name}", "points": points.tolist(), "good": counts, "bad": counts} | more
    return Characteristic(name=name, bins=bins, **fields)


def numeric(name, cuts, special=(), **more):
    return characteristic(name, {"kind": "numeric", "cuts": cuts, "special": special}, **more)


def categorical(name, groups, special=(), **more):
    return characteristic(name, {"kind": "categorical", "groups": groups, "special": special}, **more)


def card_of(*characteristics, **more):
    fields = {
        "method": "woe",
        "target": {"column": "y", "bad": 1},
        "scale": {"points": 100, "odds": 50, "pdo": 20},
    } | more
    return Card(characteristics=characteristics, **fields)


FLAGS = [numeric("x", [1]), categorical("x", [["0"], ["1"]]), categorical("x", [["False"], ["True"]])]


def widened_case():
    """A card, and float32 values on its cuts, limits, codes and categories, held as float64."""
    cuts = [0.0007, 0.01, 0.1, 0.7, 123456.7]
    items = numeric("x", cuts, special=[0.3], min=-0.1, max=200000.2), categorical("y", [["0.7"], ["0"]])
    rows = pd.DataFrame({"x": [*cuts, 0.3, -0.1, 200000.2, 0.69999], "y": 0.7})
    return card_of(*items), rows.astype("float32").astype(float)


def hostile_card():
    return card_of(
        categorical(TEXT, [[level] for level in LEVELS], special=["refused"], seed=1),
        numeric(RATIO, [-2.5, 0.005754, 0.1, 0.7, 123456.7], special=[-999.0, 0.3], min=-10, max=1e7, seed=2),
        numeric("select", [0, 18, 2500], seed=3),
        categorical("größe", [["1", "10"], ["2", "-3"], ["0"], ["100"]], seed=4),
        categorical("=flag", [["True"], ["False"]], seed=5),
        numeric("t", [], seed=6),
        reading={"missing": ["-1", "unknown"]},
        cutoff=90,
    )


def hostile_rows(card):
    """The test rows, and other ways in which their values may be written."""
    rows = check_rows(card)[card.features]
    texts = [
        " own",
        "own  ",
        "\town",
        "own\r\n",
        "\u00a0own",
        "OWN",
        "ow",
        "abc",
        "a",
        "*",
        "",
        "  ",
        " unknown ",
        "Unknown",
    ]
    changes = {
        TEXT: [*texts, unicodedata.normalize("NFD", "café"), "7.0", "007.00", "own.0", "two   spaces", " ok 🙂 "],
        RATIO: [1e-300, -1e300],
        "select": [17.999999, -0.0, 1e300],
        "größe": ["1.0", "10.00", " 2 ", "-3.0", "0.0", "100.0", "1.", "1.5", "01", "1.0.0", "-1.0", "1000", ".0"]
        + ["0E-10", "0E-"],
        "=flag": ["true", "FALSE", " tRuE ", "yes", "1", "0", "1.0", "2"],
    }
    usual = rows.iloc[0].to_dict()
    more = pd.DataFrame([usual | {name: value} for name, values in changes.items() for value in values])
    return pd.concat([rows, more], ignore_index=True)


def rows_beside_cuts(card):
    """The floats next to each cut. SQLite may hold one of those for a long decimal, so these are left out."""
    usual = check_rows(card)[card.features].iloc[0].to_dict()
    cuts = [(item.name, cut) for item in card.characteristics for cut in item.bins.cuts if cut == round(cut, 4) != 0]
    return pd.DataFrame([usual | {name: math.nextafter(cut, way)} for name, cut in cuts for way in (-1e99, 1e99)])


def floats(values):
    return pd.Series(values).astype("Float64").to_numpy(float, na_value=np.nan)


def assert_scores(card, rows, scores, pds):
    expected = card.score(rows)
    assert len(rows)
    wanted, given = floats(expected["score"]), floats(scores)
    wrong = (wanted != given) & ~(np.isnan(wanted) & np.isnan(given))
    assert not wrong.any(), rows.assign(wanted=wanted, given=given)[wrong].head(10).to_dict("records")
    np.testing.assert_allclose(floats(pds), floats(expected["pd"]), rtol=1e-11)
