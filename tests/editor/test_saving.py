import codecs

import pytest

from scorecard.config.loading import parse_yaml
from scorecard.editor.rewriting import rewritten

CUTS = ("features", "income", "cuts")


def test_new_settings_go_above_the_next_section_s_comments():
    text = "features:  # mine\n    # the main one\n    income:\n        min: 0   # no debts\n\n# Next\nseed: 1\n"
    changed = rewritten(text, {CUTS: [1.0, 2.5], ("features", "job", "frozen"): True}, includes=False)
    added = "        cuts: [1, 2.5]\n    job:\n        frozen: true\n"
    assert changed == text.replace("\n# Next", added + "\n# Next")


@pytest.mark.parametrize(
    "text",
    [
        "data: { path: a.csv }\nfeatures:\n  x: {values: [NO, 007, TRUE, 1e3, 12:30, '~', 0.50], why: ~}\n",
        "features:\n  income:\n    cuts:  # one\n    - 5  # two\n    # three\n    - 6\n\n# four\nseed: 1  # five\n",
        "features:\n  income: {cuts: [5,  # one\n     6]}  # two\n# three\n",
        "features:\n  INCOME: &same {min: 0}  # one\n  debt: *same\n",
        "features:\n  debt: &same {min: 0, cuts: [3]}\n  income: {<<: *same, max: 9}\n",
        "---\nfeatures:\n#  age: {min: 18}\nseed: 1\n",
        "features: null\ndata:\n  database:\n    query: |\n      SELECT *\n      # no comment\n\n      FROM t\n",
        '{"seed": 1, "features": {"income": {"min": 0}}}',
    ],
)
def test_only_the_setting_changes_and_no_comment_is_lost(text):
    changed, expected = rewritten(text, {CUTS: [1, 2]}, includes=False), parse_yaml(text, "before")
    features = expected["features"] or {}
    name = "INCOME" if "INCOME" in features else "income"
    expected["features"] = features | {name: features.get(name, {}) | {"cuts": ["1", "2"]}}
    assert parse_yaml(changed, "after") == expected
    assert all(line[line.index("#") :] in changed for line in text.splitlines() if "#" in line)


def test_any_category_reads_back_as_it_is():
    levels = ["null", "~", "NO", "007", "#N/A", "a: b", "[x]", "é, 中", "-", "- 1", 'say "a"', "a\nb", "<<", "?", "*x"]
    changed = rewritten("seed: 1\n", {("features", "a: b", "groups"): [levels]}, includes=False)
    assert parse_yaml(changed, "after")["features"] == {"a: b": {"groups": [levels]}}


def test_removing_a_setting_keeps_the_comments_after_it():
    text = "features:\n  income:\n    min: 0\n    cuts: [1]\n\n# Next\nseed: 1\n"
    assert rewritten(text, {CUTS: None}, includes=False) == text.replace("    cuts: [1]\n", "")


def test_save_keeps_the_file_s_lines_endings_and_mode(config, open_editor):
    lines = config.read_text().splitlines()
    config.write_bytes(codecs.BOM_UTF8 + "".join(f"{line}\r\n" for line in lines).encode())
    config.chmod(0o640)
    editor = open_editor(config)
    editor.cut("debt", [0.3])
    editor.save()
    saved = config.read_bytes()
    assert saved.startswith(codecs.BOM_UTF8) and saved.count(b"\n") == saved.count(b"\r\n")
    assert [line for line in saved.decode("utf-8-sig").splitlines() if line in lines] == lines
    assert config.stat().st_mode & 0o777 == 0o640
    assert sorted(path.name for path in config.parent.iterdir()) == ["loans.csv", "loans.yaml"]


@pytest.mark.parametrize("changed", ["loans.yaml", "more.yaml"])
def test_save_leaves_a_config_that_changed_meanwhile(changed, config, open_editor):
    config.with_name("more.yaml").write_text("seed: 1\n")
    config.write_text(config.read_text() + "include: more.yaml\n")
    editor, other = open_editor(config), config.with_name(changed)
    editor.cut("debt", [0.3])
    other.write_text(other.read_text() + "# a colleague's note\n")
    before, answer = config.read_text(), editor.post("save")
    assert answer.status_code == 422 and f"{changed} has changed" in answer.text
    assert config.read_text() == before and "cuts: [0.3]" in editor.get("unsaved")["text"]


def test_a_save_that_fails_leaves_the_config_whole(config, open_editor, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    editor, before = open_editor(config), config.read_text()
    editor.cut("debt", [0.3])
    monkeypatch.setattr("os.fsync", full_disk)
    assert "No space left" in editor.post("save").text
    assert config.read_text() == before and editor.get("card")["unsaved"]
