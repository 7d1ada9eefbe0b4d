"""Generate the manual's screenshots by driving the real window: .venv/bin/python -m tools.pictures"""

import os
import tempfile

from PIL import Image, ImageDraw, ImageQt
from PySide6.QtWidgets import QApplication

from logitgui.core.paths import DOCS
from logitgui.ui.app import create_window
from tests.driver import Driver

OUTPUT_DIRECTORY = DOCS / "pictures"
PLOT_NAME = "playground-plot"
FRAME_MS = 70
POINTER_POLYGON = ((0, 0), (0, 17), (4, 13), (7, 20), (10, 19), (7, 12), (12, 12))


def grab_window(driver: Driver) -> Image.Image:
    return ImageQt.fromqpixmap(driver.window.grab()).convert("RGB")


def save_screenshot(driver: Driver, name: str) -> None:
    driver.window.statusBar().clearMessage()
    if focused := QApplication.focusWidget():
        focused.clearFocus()
    grab_window(driver).save(OUTPUT_DIRECTORY / f"{name}.png", optimize=True)


class AnimationRecorder:
    """Frames of the window, with the pointer drawn in, since QWidget.grab omits it."""

    def __init__(self, driver: Driver) -> None:
        self.driver = driver
        self.frames: list[Image.Image] = []

    def capture_frame(self, x: float, y: float, repeat_count: int = 1) -> None:
        pointer = (
            self.driver.find_widget(PLOT_NAME)
            .viewport()
            .mapTo(self.driver.window, self.driver.map_to_pixel(PLOT_NAME, x, y))
        )
        frame = grab_window(self.driver)
        ImageDraw.Draw(frame).polygon(
            [(pointer.x() + dx, pointer.y() + dy) for dx, dy in POINTER_POLYGON], "black", "white"
        )
        self.frames += [frame] * repeat_count

    def record_click(self, x: float, y: float) -> None:
        self.driver.click_plot(PLOT_NAME, x, y)
        self.capture_frame(x, y, repeat_count=14)

    def record_drag(self, start: tuple[float, float], end: tuple[float, float], step_count: int) -> None:
        positions = (
            [a + (b - a) * step / step_count for a, b in zip(start, end, strict=True)]
            for step in range(1, step_count + 1)
        )
        self.driver.drag_plot(
            PLOT_NAME, start, end, step_count, on_move=lambda: self.capture_frame(*next(positions))
        )

    def save_gif(self, name: str) -> None:
        first, *rest = (frame.quantize(256, dither=Image.Dither.NONE) for frame in self.frames)
        first.save(
            OUTPUT_DIRECTORY / f"{name}.gif", save_all=True, append_images=rest, duration=FRAME_MS, loop=0
        )


def record_playground(driver: Driver) -> None:
    driver.window.resize(1180, 640)
    driver.wait_until_idle()
    if focused := QApplication.focusWidget():
        focused.clearFocus()
    recorder = AnimationRecorder(driver)
    recorder.capture_frame(3.5, 2, repeat_count=24)
    for point in ((3.5, 2), (3.8, -1)):
        recorder.record_click(*point)
    recorder.record_drag((3.8, -1), (-3.6, 2.6), 16)
    recorder.record_drag((3.5, 2), (-1, -2.8), 16)
    recorder.capture_frame(-1, -2.8, repeat_count=14)
    recorder.save_gif("playground")


def capture_overfitting(driver: Driver) -> None:
    driver.select_option("Preset", "Moons")
    driver.click_button("Overfitting")
    driver.find_widget("Degree").setValue(5)
    driver.wait_until_idle()
    save_screenshot(driver, "overfitting")


def capture_formulas(driver: Driver) -> None:
    driver.click_button("Show the maths")
    driver.click_plot(PLOT_NAME, 2, 1.5)
    save_screenshot(driver, "maths")


def capture_fit_pages(driver: Driver) -> None:
    driver.open_page("Fit")
    driver.click_button("Cleveland heart disease")
    save_screenshot(driver, "model")
    driver.open_page("Performance")
    driver.click_button("Youden's J")
    save_screenshot(driver, "performance")


def capture_staking(driver: Driver) -> None:
    driver.open_page("Winnings")
    driver.open_page("Staking")
    save_screenshot(driver, "staking")


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication([])
    with tempfile.TemporaryDirectory() as home_directory:
        os.environ["LOGITGUI_HOME"] = home_directory
        for capture in (
            record_playground,
            capture_overfitting,
            capture_formulas,
            capture_fit_pages,
            capture_staking,
        ):
            driver = Driver(create_window())
            capture(driver)
            driver.close_window()
