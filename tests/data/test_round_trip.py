"""A table written in random common formats reads back unchanged."""

import csv
import io
import random
from datetime import date, timedelta

import pytest

from logitgui.data.dataset import check_unambiguous
from logitgui.data.reading import read_file
from tests.data.reading_helpers import force_block_reading, to_column_lists

LABELS = ["Köln", "a, b", "x;y", 'say "hi"', "None", "<5", "p|q", "Zoë’s"]
DATE_FORMATS = ["%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d"]


def generate_table(generator):
    row_count = generator.randint(8, 60)
    labels = generator.sample(LABELS, 3)
    factories = {
        "amount": lambda: round(generator.uniform(-50_000, 50_000), 2),
        "count": lambda: generator.randint(0, 999),
        "Größe, cm": lambda: round(generator.uniform(0, 3), 3),
        "group": lambda: generator.choice(labels),
        "zip": lambda: f"0{generator.randint(10, 14)}",
        "day": lambda: date(2020, 1, 1) + timedelta(generator.randint(0, 999)),
    }
    table = {
        name: [None if generator.random() < 0.1 else factory() for _ in range(row_count)]
        for name, factory in factories.items()
    }
    table["day"][generator.randrange(row_count)] = date(2021, 3, 25)
    table["Größe, cm"][generator.randrange(row_count)] = 0.125
    table["won"] = [generator.choice(["yes", "no"]) for _ in range(row_count)]
    return {name: table[name] for name in [*generator.sample([*factories], generator.randint(2, 6)), "won"]}


def generate_file_content(table, generator):
    mark, thousands = generator.choice([(".", ""), (".", ","), (",", ""), (",", "."), (",", "\u00a0")])
    missing, date_format = generator.choice(["", "NA", "#N/A", " "]), generator.choice(DATE_FORMATS)
    currency_format, pad = generator.choice(["{}", "${}", "{} €", "{}%"]), generator.choice(["", "", " "])

    def format_value(name, value):
        if isinstance(value, float):
            digits = f"{value:,.{2 if name == 'amount' else 3}f}".translate({44: thousands, 46: mark})
            return pad + (currency_format.format(digits) if name == "amount" else digits)
        return missing if value is None else value.strftime(date_format) if name == "day" else f"{value}{pad}"

    ending = generator.choice([[], [], [""]])
    rows = [
        [*map(format_value, table, row, strict=True), *ending] for row in zip(*table.values(), strict=True)
    ]
    rows.insert(generator.randrange(len(rows)), generator.choice([[], [""] * len(table)]))
    titles = generator.choice([[], [], [["Results of the survey"]], [["Exported", "2024-01-01"], []]])
    footer = generator.choice([[], [], [[], ["Source: our own"]]])
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=generator.choice(",;\t|"),
        lineterminator=generator.choice(["\n", "\r\n", "\r"]),
        quoting=generator.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ).writerows([*titles, [*table, *generator.choice([[], ending])], *rows, *footer])
    return text.getvalue().encode(generator.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


@pytest.mark.parametrize("seed", range(150))
def test_any_ordinary_form_gives_the_same_table(tmp_path, monkeypatch, seed):
    generator = random.Random(seed)
    table = generate_table(generator)
    (path := tmp_path / "data.txt").write_bytes(generate_file_content(table, generator))
    if seed % 2:
        force_block_reading(monkeypatch, generator.choice([300, 100_000]))
    dataset = read_file(path)
    check_unambiguous(dataset, table)
    assert to_column_lists(dataset) == {
        name: [str(value) if isinstance(value, date) else value for value in values]
        for name, values in table.items()
    }
