"""Odds and Winnings: keystroke to repaint, and the simulation."""

import statistics
import time
import tracemalloc
from itertools import cycle, islice

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.harness import FRAME_MS, Measurement, TimingRatio, measure_seconds
from logitgui.betting.price import Price
from logitgui.betting.simulation import FixedStake, ProportionalStake, SimulationSize, simulate_bets
from logitgui.ui.app import create_window
from tests.driver import Driver

SIMULATION_SIZE = SimulationSize(run_count=10_000, bet_count=1000)
STAKING_PLANS = {
    "half Kelly": (0.55, ProportionalStake(1000, 0.07, 0.1)),
    "fixed stake, most runs ruined": (0.476, FixedStake(1000, 50)),
}


def measure_simulations():
    def draw_and_sum():
        return (
            np.random.default_rng(1)
            .random((SIMULATION_SIZE.run_count, SIMULATION_SIZE.bet_count))
            .sum(axis=1)
        )

    for name, (probability, plan) in STAKING_PLANS.items():

        def run_simulation(probability=probability, plan=plan):
            return simulate_bets(probability, Price(1, 1.1), plan, SIMULATION_SIZE, seed=1)

        yield TimingRatio(
            f"10,000 runs of 1,000 bets, {name}",
            measure_seconds(run_simulation),
            "NumPy",
            measure_seconds(draw_and_sum),
            1 / 2,
        )
    tracemalloc.start()
    run_simulation()
    yield Measurement("The simulation's peak memory", tracemalloc.get_traced_memory()[1] / 1e6, "MB", 200)
    tracemalloc.stop()


def measure_frames(driver, label, send_input):
    """Measure the median time from an input event until the window is repainted."""
    times = []
    for digit in islice(cycle("123456789"), 45):
        start = time.perf_counter()
        send_input(digit)
        QApplication.processEvents()  # Layouts and plots request a repaint in the first pass.
        QApplication.processEvents()
        times.append(time.perf_counter() - start)
        driver.wait_until_idle()
    return Measurement(label, 1000 * statistics.median(times), "ms", FRAME_MS)


def measure_keystrokes(driver, label, name, text):
    """Overtype the last digit of `text`."""
    driver.type_text(name, text)
    field = driver.find_widget(name)

    def overtype_digit(digit):
        field.setSelection(len(text) - 1, 1)
        QTest.keyClick(field, digit)

    return measure_frames(driver, f"Keystroke: {label}", overtype_digit)


def measure_odds_tab(driver):
    driver.open_page("Odds")
    yield measure_keystrokes(driver, "market", "Outcome 2 price", "+175")
    driver.open_page("Converter")
    yield measure_keystrokes(driver, "converter and its plot", "Probability", "55")
    driver.open_page("Parlay")
    yield measure_keystrokes(driver, "parlay", "Leg 1 price", "-115")
    driver.open_page("Hedge")
    yield measure_keystrokes(driver, "hedge", "Price now", "-155")


def measure_winnings_tab(driver):
    driver.open_page("Winnings")
    yield measure_keystrokes(driver, "6 x 6 grid", "Player's chance", "15")
    for side in ("Dealer's bet", "Player's bet"):
        driver.type_text(f"{side}: step", "1")
        driver.type_text(f"{side}: to", "500")
    yield measure_keystrokes(driver, "500 x 500 grid", "Player's chance", "15")
    heat_map = driver.find_widget("Winnings grid")
    while not heat_map.marks.drawn_value_count:
        heat_map.zoom_by(1.1)
        driver.wait_until_idle()
    yield measure_keystrokes(
        driver, "500 x 500 grid, zoomed to the most values it shows", "Player's chance", "15"
    )
    yield measure_frames(
        driver, "The same, moving by a column", lambda _: QTest.keyClick(heat_map, Qt.Key.Key_Right)
    )
    driver.open_page("Any game")
    yield measure_keystrokes(driver, "any game", "Outcome 1 pay-off", "55")
    driver.open_page("Staking")
    yield measure_keystrokes(driver, "staking (the simulation follows)", "Your probability", "75")


def run_benchmarks():
    yield from measure_simulations()
    _application = QApplication([])
    driver = Driver(create_window())
    yield from measure_odds_tab(driver)
    yield from measure_winnings_tab(driver)
    driver.close_window()
