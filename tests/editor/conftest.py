import numpy as np
import pandas as pd
import pytest

from pipelines.inputs import read_dataset
from scorecard.editor.config_file import ConfigFile
from scorecard.editor.history import History
from scorecard.editor.server import application
from scorecard.engines.local import LocalEngine
from tests import books

CONFIG = """\
# Loans of 2023.
data: {path: loans.csv, date: opened}   # from the warehouse
target: {column: bad, bad: 1}

features:
  debt:
    special: [-1]  # no bureau record

# Kept short.
evaluation: {folds: 0, bootstrap: 0}
output: out
"""


@pytest.fixture
def loans():
    frame = books.loans(3000)
    frame.loc[::12, "debt"] = -1
    return frame.assign(opened=pd.Timestamp("2023-01-01") + pd.to_timedelta(np.arange(len(frame)) % 360, "D"))


@pytest.fixture
def config(tmp_path, loans):
    loans.to_csv(tmp_path / "loans.csv", index=False)
    (tmp_path / "loans.yaml").write_text(CONFIG)
    return tmp_path / "loans.yaml"


class Editor:
    """The editor's server in this process, asked as its page asks it."""

    def __init__(self, config):
        file = ConfigFile(config)
        self.history = History(file, read_dataset(file.config, LocalEngine(), lambda step: None)[0], lambda step: None)
        app = application(self.history, "secret", 80)
        app.testing = True
        self.client = app.test_client()

    @property
    def card(self):
        return self.history.fit.run.card

    def item(self, name):
        return self.card.characteristics[self.card.features.index(name)]

    def get(self, path, feature=""):
        return self.client.get(f"/api/{path}", query_string={"token": "secret", "feature": feature}).json

    def post(self, path, **body):
        return self.client.post(f"/api/{path}?token=secret", json={"version": self.history.version} | body)

    def edit(self, action, **details):
        answer = self.post("edit", edit={"action": action, **details})
        assert answer.status_code == 200, answer.text
        return answer.json

    def cut(self, name, cuts):
        return self.edit("cuts", feature=name, remove=self.item(name).bins.cuts, add=cuts)

    def save(self):
        answer = self.post("save")
        assert answer.status_code == 200, answer.text


@pytest.fixture
def open_editor():
    return Editor
