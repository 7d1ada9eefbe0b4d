"""Missing codes and declared weights, in the window and in the exported command."""

import json
import math
import shlex

import pytest

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.spec import ModelSpec
from logitgui.cli.fit import run_fit_command
from logitgui.data.reading import read_file
from logitgui.report.exports.command import export_command
from tests.data.reading_helpers import write_weighted_sav


@pytest.mark.parametrize(("answer", "missing_count"), [("Count as missing", 2), ("Keep as real values", 0)])
def test_a_missing_code_is_answered_with_one_click(app, tmp_path, answer, missing_count):
    rows = (f"{age},{age % 3 % 2}\n" for age in [*range(20, 60), 999, 999])
    (path := tmp_path / "ages.csv").write_text("age,y\n" + "".join(rows))
    app.drop_file(path)
    app.select_option("Outcome", "y")
    app.click_button(answer)
    app.wait_until_idle()
    state = app.project.fit
    assert len(run_analysis(state.dataset, state.spec).cases.rows) == 42 - missing_count
    assert "999" not in str(app.get_notices())
    app.press_keys("Ctrl+Z")
    assert not app.project.fit.dataset.table["age"].missing.any()
    app.find_widget(answer)


def test_declared_weights_start_as_the_weights(app, tmp_path):
    app.drop_file(write_weighted_sav(tmp_path / "a.sav"))
    assert app.project.fit.spec.weights == "n"


def test_the_command_uses_declared_weights_unless_they_were_removed(tmp_path, capsys):
    def fit_slope(arguments):
        run_fit_command([*arguments, "--json"])
        return json.loads(capsys.readouterr().out)["coefficients"][1]["estimate"]

    path = write_weighted_sav(tmp_path / "a.sav")
    assert fit_slope([str(path), "--outcome", "y"]) == pytest.approx(math.log(6))
    analysis = run_analysis(read_file(path), ModelSpec("y", predictors=("x",)))
    assert fit_slope(shlex.split(export_command(analysis).text)[2:]) == pytest.approx(0, abs=1e-9)
