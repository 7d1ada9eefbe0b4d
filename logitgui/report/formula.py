"""A mathematical formula as a tree of plain data. `ui.widgets.formula_view` typesets it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Variable:
    """Italic text."""

    name: str


@dataclass(frozen=True)
class Fraction:
    numerator: Formula
    denominator: Formula


@dataclass(frozen=True)
class Subscript:
    base: Formula
    index: Formula


@dataclass(frozen=True)
class Power:
    base: Formula
    exponent: Formula


# A string is upright text, and a tuple is a horizontal sequence.
type Formula = str | Variable | Fraction | Subscript | Power | tuple[Formula, ...]


def format_formula(formula: Formula) -> str:
    """Return `formula` as one line of plain text, for screen readers and the clipboard."""
    match formula:
        case str():
            return formula
        case Variable(name):
            return name
        case Fraction(numerator, denominator):
            return f"({format_formula(numerator)})/({format_formula(denominator)})"
        case Subscript(base, index):
            return f"{format_formula(base)}_{format_formula(index)}"
        case Power(base, exponent):
            return f"{format_formula(base)}^({format_formula(exponent)})"
        case tuple():
            return "".join(map(format_formula, formula))
