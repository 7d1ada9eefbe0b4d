import numpy as np
import openpyxl
import pytest
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication

BETS = np.arange(1, 12, 2)
CARD_GAME = 0.1 * BETS[:, None] - 0.9 * BETS


@pytest.fixture
def heat_map(app):
    app.open_page("Winnings")
    return app.find_widget("Winnings grid")


def enlarge_grid(app):
    for side in "Dealer's bet", "Player's bet":
        app.type_text(f"{side}: step", "1")
        app.type_text(f"{side}: to", "500")


def test_it_opens_on_the_card_game(app, heat_map):
    assert app.get_metrics() == {"Best: dealer 11, player 1": "+0.20", "Worst: dealer 1, player 11": "−9.80"}
    assert "9 to 1" in app.get_text() and heat_map.marks.drawn_value_count == 36


def test_a_selected_cell_shows_its_calculation_for_either_side(app, heat_map):
    app.click_plot(heat_map, 5, 2)
    assert "Dealer 5, player 11:  10% × 5 won − 90% × 11 lost = −9.40 for the player" in app.get_text()
    app.click_button("Winnings of: Dealer")
    heat_map.setFocus()
    app.press_keys("Left")
    assert "Dealer 5, player 9:  90% × 9 won − 10% × 5 lost = +7.60 for the dealer" in app.get_text()


def test_the_colours_are_centred_on_zero(app, heat_map):
    app.type_text("Player's chance", "50%")
    image = heat_map.grab().toImage()
    gain, fair, loss = (
        image.pixelColor(app.map_to_pixel(heat_map, x + 0.3, y - 0.3)) for x, y in ((1, 4), (2, 2), (4, 1))
    )
    assert gain.blue() > gain.red() and loss.red() > loss.blue() and fair == QColor(heat_map.theme.panel)


def test_probability_by_price(app, heat_map):
    app.select_option("Grid", "Probability by price")
    app.type_text("Stake", "100")
    assert app.get_metrics() == {"Best: 90% at 5": "+350.00", "Worst: 10% at 1.5": "−85.00"}


@pytest.mark.parametrize(
    ("field", "text", "cause"),
    [
        ("step", "0", "above zero"),
        ("to", "5000", "at most 1,000"),
        ("from", "-1", "negative"),
        ("from", "20", "below its start"),
    ],
)
def test_a_bad_range_is_marked_and_cannot_be_exported(app, heat_map, field, text, cause):
    app.type_text(f"Dealer's bet: {field}", text)
    assert cause in app.find_widget(f"Dealer's bet: {field}").error_message and cause in app.get_text()
    assert not app.find_widget("Save values…").isEnabled()


def test_a_range_is_corrected_from_either_end(app, heat_map):
    app.type_text("Dealer's bet: from", "20")
    app.type_text("Dealer's bet: to", "30")
    assert heat_map.grid.rows.tolist() == [20, 22, 24, 26, 28, 30]
    assert app.find_widget("Save values…").isEnabled()


def test_values_appear_as_the_cells_of_a_large_grid_grow(app, heat_map):
    enlarge_grid(app)
    assert heat_map.grid.winnings.shape == (500, 500) and heat_map.marks.drawn_value_count == 0
    for _ in range(6):
        app.click_button("Zoom in")
    assert 0 < heat_map.marks.drawn_value_count < 100


def test_copying(app, heat_map):
    def copy_values():
        app.click_button("Copy values")
        lines = QApplication.clipboard().text().splitlines()
        assert lines[0].startswith("Player's expected winnings: dealer's bet down, player's bet across\t1\t")
        return np.loadtxt(lines[1:])[:, 1:]

    assert copy_values() == pytest.approx(CARD_GAME)
    assert "<table " in QApplication.clipboard().mimeData().html()
    enlarge_grid(app)
    assert copy_values().shape == (500, 500)


@pytest.mark.parametrize("name", ["grid.csv", "grid.xlsx"])
def test_saving(app, heat_map, tmp_path, name):
    app.click_button("Save values…")
    app.select_file(tmp_path / name)
    if name.endswith("csv"):
        rows = np.loadtxt(tmp_path / name, delimiter=",", skiprows=1, encoding="utf-8")
    else:
        rows = np.array(list(openpyxl.load_workbook(tmp_path / name).active.values)[1:])
    assert rows.tolist() == np.column_stack([BETS, CARD_GAME.round(2)]).tolist()


def test_bad_text_dims_the_grid_only_while_it_is_in_use(app, heat_map):
    app.type_text("Dealer's bet: step", "0")
    app.select_option("Grid", "Probability by price")
    assert app.find_widget("Copy values").isEnabled()
    app.select_option("Grid", "Bet by bet")
    assert not app.find_widget("Copy values").isEnabled()


def test_the_fair_line_is_masked_behind_a_number(app, heat_map):
    image, middle = heat_map.grab().toImage(), app.map_to_pixel(heat_map, 0, 4)
    edge = heat_map.fontMetrics().height() // 2

    def collect_colors(*heights):
        return {image.pixel(middle.x() + x, middle.y() + y) for x in range(-12, 13) for y in heights}

    assert len(collect_colors(*range(-edge - 6, -edge), *range(edge, edge + 6))) == 1
    assert len(collect_colors(*range(edge + 10, edge + 16))) > 1


def test_the_fair_line_still_shows_between_the_numbers_of_small_cells(app, heat_map):
    app.type_text("Dealer's bet: to", "41")
    image, below = heat_map.grab().toImage(), app.map_to_pixel(heat_map, 0, 4.5)
    near = [image.pixelColor(below.x() + x, below.y() + y) for x in range(-20, 21) for y in (-1, 0, 1)]
    shade = heat_map.get_cell_color((4, 0)).lightness()
    assert heat_map.marks.drawn_value_count and max(abs(color.lightness() - shade) for color in near) > 50
