import shlex
from argparse import ArgumentParser

import pytest

from logitgui.cli.reading import add_reading_flags, build_read_options
from logitgui.data.dataset import ReadOptions
from logitgui.data.reading import read_pasted_cells


def parse_options(flags):
    add_reading_flags(parser := ArgumentParser())
    return build_read_options(parser.parse_args(shlex.split(flags)))


def test_marks_can_be_named_or_typed():
    assert parse_options("--separator tab --decimal comma") == ReadOptions(separator="\t", decimal=",")
    assert parse_options("--separator ';' --sheet 'A b'") == ReadOptions(separator=";", sheet="A b")


@pytest.mark.parametrize(
    "text",
    [
        "it's x;b;c;d;e;f\n1;007;Yes;NA;01/02/2024;1.234\n"
        "2;1;yes;EU;01/02/2024;2\nno;2;No;EU;;3\nTotal;;;;;\n",
        "1,2\n5,4\n",
    ],
)
def test_every_offered_flag_does_what_its_button_does(text):
    alternatives = [
        alternative
        for diagnostic in read_pasted_cells(text).diagnostics
        for alternative in diagnostic.alternatives
    ]
    assert alternatives
    assert [parse_options(alternative.flag) for alternative in alternatives] == [
        alternative.options for alternative in alternatives
    ]
