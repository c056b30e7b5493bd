import pytest

from scorecard import limits
from scorecard.config.loading import load_config
from scorecard.errors import ConfigError
from tests import books

LEAST = "data: {path: loans.csv}\ntarget: {column: status, bad: yes}\n"


def test_values_are_read_as_they_were_typed(file):
    path = file("\ufeff" + LEAST + "features:\n  x: {values: [NO, 007, 12:30, 2.0]}\nmodel:\n", "c.yaml")
    config = load_config(path)
    assert config.target.bad == ("yes",)
    assert config.features["x"].values == ("NO", "007", "12:30", "2")
    assert config.data.path == path.with_name("loans.csv").resolve()


def test_settings_from_the_command_line(file):
    changes = ["data.decimal=,", "data.date_format=%d/%m/%Y", "features.pay.0.min=1", "data.missing=[a, b]"]
    config = load_config(file(LEAST, "c.yaml"), changes)
    assert (config.data.decimal, config.data.date_format, config.data.missing) == (",", "%d/%m/%Y", ("a", "b"))
    assert config.features["pay.0"].min == 1


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        *((text, (text,)) for text in ["#DIV/0!", "#N/A", "see #4", "*NA*", "&na", "!", "---", "?", ">99"]),
        ("[#DIV/0!, #NAME?,#N/A, see #4, ?]", ("#DIV/0!", "#NAME?", "#N/A", "see #4", "?")),
        ("['#N/A', \"a, #b\"]", ("#N/A", "a, #b")),
        ("[]", ()),
        ("", ()),
    ],
)
def test_marks_on_the_command_line_are_text(file, typed, expected):
    assert load_config(file(LEAST, "c.yaml"), [f"data.missing={typed}"]).data.missing == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no settings"),
        ("data: {path: a.csv}", "target is required"),
        (LEAST + "selection: {min_vi: 1}", "selection.min_vi is not a setting. Did you mean min_iv?"),
        (LEAST + "features: {age: {mim: 1}}", "Did you mean min?"),
        (LEAST + "evaluation: {costs: {accept: 1}}", "Did you mean accept_bad?"),
        (LEAST + "features: {age: numeric}", "features.age takes settings"),
        (LEAST + "features: [age]", "features: input should be a valid dictionary"),
        (LEAST + "model: {max_bins: many}", "not 'many'"),
        (LEAST + "features: {age: {min: 5, max: 1}}", "min (5) is above max (1)"),
        (LEAST + "features: {age: {values: [NULL]}}", "put text such as null in quotes"),
        (LEAST + "evaluation: {test_from: 01/02/2024}", "written as 2024-01-31"),
        (LEAST + "seed: 1\nseed: 2", "line 4 is not valid YAML: seed is given twice"),
        (LEAST + "model:\n\tmethod: woe", "not tabs"),
        (LEAST + "model:\n  method:\xa0woe\n  max_bins: 3", "Line 4 has a no-break space"),
        (LEAST + 'output: "C:\\Users\\me"', "single quotes"),
        (LEAST + "output: ~nobody-of-this-name/x", "not a usable path"),
        (LEAST + "features:\n  x:\n    special: #N/A", "line 5: YAML takes #N/A for a comment"),
        (LEAST + "seed: !!bool maybe", "not valid YAML"),
        (LEAST + "features: &self {x: *self}", "levels of nesting"),
        (LEAST.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_wrong_config_says_what_to_change(file, text, message):
    with pytest.raises(ConfigError) as caught:
        load_config(file(text, "c.yaml"))
    assert message in str(caught.value)


def test_a_config_that_is_absent_or_too_large_is_refused(file, tmp_path):
    with pytest.raises(ConfigError, match="Can't read the config"):
        load_config(tmp_path / "absent.yaml")
    with pytest.raises(ConfigError, match="over the limit"):
        load_config(file("#" * (limits.MAX_CONFIG_BYTES + 1), "c.yaml"))


def test_the_docs_state_every_limit():
    page = (books.ROOT / "docs" / "reading.md").read_text(encoding="utf-8")
    assert [name for name, size in vars(limits).items() if name.startswith("MAX_") and f"{size:,}" not in page] == []
