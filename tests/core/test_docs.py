import re
from typing import get_args, get_origin

import pytest
from pydantic import BaseModel

from scorecard.config.settings import Config
from tests.books import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def settings_of(model, prefix=""):
    for name, field in model.model_fields.items():
        kinds = [field.annotation, *get_args(field.annotation)]
        section = next((kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel)), None)
        if section:
            yield from settings_of(section, f"{prefix}{name}." + "NAME." * (get_origin(field.annotation) is dict))
        elif field.is_required():
            yield prefix + name, "required"
        elif field.default in (None, (), {}):
            yield prefix + name, "none"
        else:
            yield prefix + name, "all" if isinstance(field.default, tuple) else f"`{str(field.default).lower()}`"


def test_the_config_reference_has_every_setting_and_its_default():
    rows = re.findall(r"^\| `([\w.]+)` \| (\S+) \|", (ROOT / "docs" / "config.md").read_text(), re.MULTILINE)
    assert dict(rows) == dict(settings_of(Config))


def test_the_python_examples_run(tmp_path, monkeypatch, german):
    monkeypatch.chdir(tmp_path)
    german.to_csv("german.csv", index=False)
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.DOTALL):
        exec(block, names)
    assert names["loaded"] == names["card"]


def anchors_of(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors_of(target), f"{name}#{anchor}"
