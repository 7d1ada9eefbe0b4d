import re
from html import unescape

from logitgui.analysis.spec import ModelSpec
from logitgui.data.reading import read_file
from logitgui.project.lesson import ViewLocation
from logitgui.project.storage import load_project
from logitgui.ui.plots.chart_view import ChartView
from tests.ui.lessons.helpers import (
    fill_step_dialog,
    open_built_in_lesson,
    trigger_step_action,
    wait_for_step,
)


def list_titles(app):
    return [step.title for step in app.project.lesson.steps]


def start_lesson(app, *args, **kwargs):
    app.trigger_menu("File", "Open lesson", "Write your own…")
    app.type_text("Lesson title", "Week <b>1</b>")
    fill_step_dialog(app, *args, **kwargs)


def add_step(app, *args, **kwargs):
    trigger_step_action(app, "Add a step from this screen…")
    fill_step_dialog(app, *args, **kwargs)


def export_report(app, path):
    app.trigger_menu("File", "Export report…")
    app.select_file(path)
    return path.read_bytes()


def test_steps_are_added_edited_reordered_and_deleted(app):
    start_lesson(app, "Points", "<i>plain</i> & simple")
    assert "<i>plain</i> & simple" in app.get_text()
    app.open_page("Odds")
    app.open_page("Converter")
    add_step(app, "Prices")
    trigger_step_action(app, "Edit this step…")
    fill_step_dialog(app, "Odds")
    app.type_text("Stake", "7")
    trigger_step_action(app, "Update this step from this screen")
    trigger_step_action(app, "Move this step earlier")
    assert list_titles(app) == ["Odds", "Points"]
    app.type_text("Stake", "8")
    app.click_button("Next step")
    assert wait_for_step(app) == ViewLocation("Playground")
    app.press_keys("PgUp")
    assert wait_for_step(app) == ViewLocation("Odds", "Converter")
    assert app.project.odds.converter.stake == 7
    app.press_keys("Ctrl+Z")
    assert wait_for_step(app) == ViewLocation("Playground")
    assert app.project.odds.converter.stake == 8
    trigger_step_action(app, "Delete this step")
    assert list_titles(app) == ["Odds"]
    trigger_step_action(app, "Delete this step")
    assert app.project.lesson is None
    app.press_keys("Ctrl+Z")
    assert list_titles(app) == ["Odds"]


def test_homework_keeps_answers_and_edits_in_the_file_and_the_report(app, tmp_path):
    start_lesson(app, "Add a point", "Click once.", "What <u>moved</u>?")
    app.open_page("Winnings")
    add_step(app, "Grid", question="Which bet is fair?")
    app.click_button("Previous step")
    wait_for_step(app)
    point_count = len(app.project.playground.point_set)
    app.click_plot("playground-plot", 4.6, -3)
    app.type_text("Your answer", "<script>the boundary")
    app.press_keys("PgDown")
    assert app.find_widget("Your answer").text() == ""
    app.trigger_menu("File", "Save")
    app.select_file(tmp_path / "homework.logit")
    app.trigger_menu("File", "New")
    app.drop_file(tmp_path / "homework.logit")
    assert wait_for_step(app) == ViewLocation("Winnings", "Grid")

    project = app.project
    html = export_report(app, tmp_path / "homework.html").decode()
    assert app.project is project
    assert not re.search("<(script|u|b>1)", html)
    first, second = map(unescape, html.split("<h2")[1:])
    assert "Answer: <script>the boundary" in first
    assert "Not answered" in second
    assert "+0.20" in second
    assert "<img" in first
    assert "<img" in second
    counts = re.findall(r'<td align="right"[^>]*>(\d+)<', first)
    assert sum(map(int, counts)) == point_count + 1  # The confusion counts include the student's point.

    app.click_button("Previous step")
    wait_for_step(app)
    assert app.find_widget("Your answer").text() == "<script>the boundary"
    assert len(app.project.playground.point_set) == point_count + 1
    app.click_button("Reset step")
    assert len(app.project.playground.point_set) == point_count
    trigger_step_action(app, "Clear all answers")
    assert app.find_widget("Your answer").text() == ""


def test_the_playground_has_a_report_without_a_lesson(app, tmp_path):
    html = unescape(export_report(app, tmp_path / "points.html").decode())
    assert app.find_widget("Equation").text() in html
    assert app.get_metrics()["Log-loss"] in html
    assert "<img" in html
    assert export_report(app, tmp_path / "points.pdf").startswith(b"%PDF")


def test_data_held_only_by_a_step_is_protected_and_stripped(app, tmp_path):
    source = tmp_path / "patients.csv"
    source.write_text("y,x,secret\n" + "".join(f"{i % 2},{i % 7},name{i}\n" for i in range(30)))
    app.open_dataset(read_file(source), ModelSpec("y", predictors=("x",)))
    app.wait_until_idle()
    start_lesson(app, "Model")
    app.trigger_menu("File", "Save")
    app.select_file(tmp_path / "lesson.logit")
    app.trigger_menu("File", "Open sample", "Challenger O-rings")
    app.trigger_menu("File", "Save")  # Without a prompt, since the step still holds the saved table.
    assert app.window.project_file.is_saved
    app.trigger_menu("File", "Save a copy for sharing…")
    app.select_file(tmp_path / "shared.logit")
    content = (tmp_path / "shared.logit").read_bytes()
    assert not re.search(rb"secret|name1|" + re.escape(tmp_path.name.encode()), content)
    (step,) = load_project(tmp_path / "shared.logit").project.lesson.steps
    assert list(step.states.fit.dataset.table.names) == ["y", "x"]

    moved_directory = tmp_path / "moved"
    moved_directory.mkdir()
    (step,) = load_project((tmp_path / "lesson.logit").copy_into(moved_directory)).project.lesson.steps
    assert step.states.fit.dataset.path == str(moved_directory / "patients.csv")


def test_opening_a_lesson_prompts_for_unsaved_work(app):
    app.click_plot("playground-plot", 4.6, -3)
    open_built_in_lesson(app, "Probability")
    app.answer_dialog("Cancel")
    assert app.project.lesson is None


def test_a_hidden_fit_is_nowhere_on_screen_or_in_the_report_until_revealed(app, tmp_path):
    def list_mark_labels():
        return {mark.label for view in app.find_widgets(ChartView) for mark in view.chart.marks}

    equation, loss = app.find_widget("Equation").text(), app.get_metrics()["Log-loss"]
    start_lesson(app, "Guess", hides_fit=True)
    assert not any(label.startswith("Boundary") for label in list_mark_labels())
    html = unescape(export_report(app, tmp_path / "hidden.html").decode())
    assert equation not in html
    assert f">{loss}<" not in html
    for panel in (
        "Compare with",
        "Use a probability",
        "Try random curves",
        "Watch it learn",
        "Fit it yourself",
    ):
        app.click_button(panel)
        assert loss not in app.get_text()
        assert equation not in app.get_text()
        assert not {"Best fit", "Under the best fit", "Least", "Best"} & list_mark_labels()
    assert not app.find_widget("Show the best").isEnabled()
    assert app.get_metrics()["Log-loss"] == "0.693"  # The flat trial curve: ln 2.
    app.click_button("Reveal the best fit")
    assert "Best fit" in list_mark_labels()
    app.click_button("Fit it yourself")
    assert app.find_widget("Equation").text() == equation
    app.click_button("Reset step")
    assert equation not in app.get_text()
