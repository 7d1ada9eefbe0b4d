import threading
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog
from shiboken6 import delete

from logitgui.analysis.playground.presets import PresetConfig, generate_points
from logitgui.project.playground import PlaygroundState
from logitgui.report.chart import Axis, Band, Chart, ErrorBars, Line, Points, ReferenceLine
from logitgui.ui.plots import plot_view
from logitgui.ui.plots.chart_view import ChartView
from logitgui.ui.plots.export import encode_png, render_image
from logitgui.ui.plots.svg import begin_svg, render_svg


@pytest.fixture
def plot(qapp):
    x, y = 1.7e9 + np.arange(50.0), np.linspace(0, 1e-3, 50)  # Both too fine for a file's six digits.
    marks = [
        Band(x, y / 2, y),
        Line(x, y, width=4),
        Points(x[::7], y[::-7], 1, "R&D <b>", 12),
        ReferenceLine(5e-4),
    ]
    view = ChartView("Plot")
    view.resize(500, 300)
    view.show_chart(Chart("age <65\x01", Axis("time"), Axis("p"), [*marks, ErrorBars(x[:1], [0], [np.inf])]))
    view.show()
    for _ in range(3):
        QApplication.processEvents()
    yield view
    delete(view)


def compute_color_mask(image):
    """Return the mask of the saturated pixels of `image`, scaled to its size on screen."""
    image = image.scaled(500, 300).convertToFormat(QImage.Format.Format_RGBX8888)
    pixels = np.array(image.constBits()).reshape(300, 500, 4)[40:, :, :3]
    return np.ptp(pixels, axis=2) > 15


def compute_overlap(image, plot):
    saved_mask, screen_mask = compute_color_mask(image), compute_color_mask(plot.grab().toImage())
    return (saved_mask & screen_mask).sum() / (saved_mask | screen_mask).sum()


def test_png_is_the_plot_at_three_times_the_resolution(plot, tmp_path):
    (tmp_path / "plot.png").write_bytes(encode_png(render_image(plot)))
    image = QImage(str(tmp_path / "plot.png"))
    assert image.size().toTuple() == (1500, 900)
    assert compute_overlap(image, plot) > 0.85


def test_svg_is_the_plot_as_shapes_and_text(plot, tmp_path):
    (tmp_path / "plot.svg").write_bytes(render_svg(plot))
    root = ElementTree.parse(tmp_path / "plot.svg").getroot()
    texts = root.findall(".//{*}text")
    assert {"age <65", "R&D <b>", "time"} <= {" ".join(text.text.split()) for text in texts}
    assert all(text.get("font-family").endswith("sans-serif") for text in texts)
    assert root.findall(".//{*}clipPath")
    assert not root.findall(".//{*}image")
    image = QImage(500, 300, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        QSvgRenderer(str(tmp_path / "plot.svg")).render(painter)
    assert compute_overlap(image, plot) > 0.85


def test_a_thousand_points_are_exported_from_the_state_at_the_click(app):
    config, canvas = PresetConfig(point_count=1200), app.find_widget("playground-plot")
    app.workspace.playground.set_state("Open", PlaygroundState(generate_points(config), config))
    app.wait_until_idle()
    finish, pixels, kinds = begin_svg(canvas), canvas.static_markers.pixels, canvas.static_markers.kinds
    origin, png_image = canvas.view_box.scenePos(), render_image(canvas).scaled(canvas.viewport().size())
    app.trigger_menu("Edit", "Undo Open")
    rendered = QImage(canvas.viewport().size(), QImage.Format.Format_RGB32)
    with QPainter(rendered) as painter:
        QSvgRenderer(finish()).render(painter)
    expected = [canvas.theme.get_color(kind).name() for kind in kinds.tolist()]
    for image in (rendered, png_image):
        actual = [image.pixelColor((origin + QPointF(*pixel)).toPoint()).name() for pixel in pixels.T]
        assert np.mean(np.array(actual) == expected) > 0.6  # The rest lie under other marks.


def test_rings_that_overlap_fade_in_an_svg_too(app):
    config = PresetConfig(point_count=1200)
    app.workspace.playground.set_state("Open", PlaygroundState(generate_points(config), config))
    app.wait_until_idle()
    svg = ElementTree.fromstring(render_svg(app.find_widget("playground-plot")))
    groups = svg.findall(".//{*}g[@opacity]")
    assert min(float(group.get("opacity")) for group in groups) < 0.5


def open_save_dialog(app):
    app.find_widget("playground-plot").menu.actions()[1].trigger()


def test_a_saved_and_a_copied_plot_are_the_same_picture(app, tmp_path):
    open_save_dialog(app)
    app.select_file(tmp_path / "plot")
    assert app.window.statusBar().currentMessage() == "Saved plot.png."
    app.find_widget("playground-plot").setFocus()
    app.press_keys("Ctrl+C")
    assert QApplication.clipboard().mimeData().data("image/png") == (tmp_path / "plot.png").read_bytes()
    assert QApplication.clipboard().image() == QImage(str(tmp_path / "plot.png"))


def test_cancel_while_a_picture_is_encoded_leaves_no_file_and_opens_no_dialog(app, tmp_path, monkeypatch):
    cancelled = threading.Event()
    monkeypatch.setattr(plot_view, "encode_png", lambda _: cancelled.wait(30) and b"picture")
    app.find_widget("playground-plot").save_image(tmp_path / "plot.png")
    app.workspace.scheduler.cancel_visible_tasks()
    cancelled.set()
    app.wait_until_idle()
    assert app.window.statusBar().currentMessage() == "Cancelled: saving plot.png."
    assert not [*tmp_path.iterdir(), *app.find_widgets(QDialog)]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("plot.jpg", "must end in .png or .svg"), ("gone/plot.png", "Could not write plot.png")],
)
def test_a_picture_that_cannot_be_saved_reports_the_cause(app, tmp_path, name, cause):
    open_save_dialog(app)
    (dialog,) = app.find_widgets(QFileDialog)
    dialog.fileSelected.emit(str(tmp_path / name))  # The dialog would reject a missing directory.
    dialog.reject()
    app.wait_until_idle()
    assert cause in app.answer_dialog("OK")
    assert not list(tmp_path.iterdir())
