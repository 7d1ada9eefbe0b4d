"""Parse a column formula into a tree. No part of a formula is ever executed as code."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from logitgui.core.formatting import quote_name
from logitgui.core.messages import InputError

MAX_NESTING = 30
MAX_TREE_DEPTH = 200
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")

_KEYWORD = r"(?i:and|or|not|if|else)(?![\w.])"
# Words that only spaces separate are one name, so that `body weight` needs no quotes.
_BARE_NAME = rf"(?!{_KEYWORD})[^\W\d][\w.]*(?: (?!{_KEYWORD})\w[\w.]*)*"
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"
    rf"|(?P<name>{_BARE_NAME})"
    r"|(?P<quoted>`(?:[^`]|``)+`|\[[^\]]+\])"
    r"""|(?P<text>"(?:[^"]|"")*"|'(?:[^']|'')*'|“[^”]*”)"""
    rf"|(?P<symbol>{_KEYWORD}|\*\*|[<>=!]=|<>|[-+*/^(),<>=&|−×÷≤≥≠])"
    r"|(?P<invalid>\S)"
)
_SYMBOL_ALIASES = {"**": "^", "=": "==", "<>": "!=", "&": "and", "|": "or"} | dict(
    zip("−×÷≤≥≠", ("-", "*", "/", "<=", ">=", "!="), strict=True)
)
_FUNCTION_ALIASES = {"ln": "log", "ifelse": "if", "standardize": "standardise", "days_between": "days"}
_PRECEDENCE = {
    "if": 1,
    "or": 2,
    "and": 3,
    **dict.fromkeys(COMPARISONS, 5),
    "+": 6,
    "-": 6,
    "*": 7,
    "/": 7,
    "^": 9,
}
_NOT_PRECEDENCE, _SIGN_PRECEDENCE = 4, 8

type Span = tuple[int, int]


class FormulaError(InputError):
    """An invalid formula. `span` is the start and end index of the characters at fault."""

    def __init__(self, message: str, span: Span) -> None:
        super().__init__(message)
        self.span = span


class NodeKind(Enum):
    NUMBER = auto()
    TEXT = auto()
    COLUMN = auto()
    CALL = auto()  # A function or an operator.


@dataclass(frozen=True, eq=False)
class Node:
    kind: NodeKind
    text: str  # The numeral, the text, or the name of the column, function or operator.
    span: Span
    arguments: tuple[Node, ...] = ()
    depth: int = 1

    def iterate_nodes(self) -> Iterator[Node]:
        """Yield each distinct node of this tree, arguments first."""
        visited: set[Node] = set()
        stack = [self]
        while stack:
            if pending := [node for node in stack[-1].arguments if node not in visited]:
                stack.append(pending[0])
            else:
                visited.add(stack[-1])
                yield stack.pop()


@dataclass(frozen=True)
class _Token:
    kind: str
    text: str
    span: Span


def format_column_reference(name: str) -> str:
    """Return column `name` as a formula refers to it, in backticks if it needs them."""
    return name if re.fullmatch(_BARE_NAME, name) else f"`{name.replace('`', '``')}`"


@lru_cache(maxsize=256)
def parse_formula(formula: str) -> Node:
    """Return the tree of `formula`. Raise FormulaError for a syntax error or excessive nesting."""
    parser = _FormulaParser([*_iterate_tokens(formula), _Token("end", "", (len(formula), len(formula)))])
    root = parser.parse_expression(0, 0)
    parser.expect_symbol("", "an operator")
    return root


def _iterate_tokens(formula: str) -> Iterator[_Token]:
    for match in _TOKEN.finditer(formula):
        kind, text = str(match.lastgroup), match[0]
        if kind == "invalid":
            problem = "is never closed" if text in "`[\"'“" else "is not allowed here"
            hint = "" if text in "`[\"'“" else " Enclose a column name with symbols in backticks."
            raise FormulaError(f"{quote_name(text)} {problem}.{hint}", match.span())
        if kind in ("quoted", "text"):
            text = text[1:-1].replace(2 * text[-1], text[-1])
        elif kind == "symbol":
            text = _SYMBOL_ALIASES.get(text, text.lower())
        yield _Token(kind, text, match.span())


def _build_call(name: str, span: Span, *arguments: Node) -> Node:
    depth = 1 + max((argument.depth for argument in arguments), default=0)
    if depth > MAX_TREE_DEPTH:
        raise FormulaError(f"The formula chains more than {MAX_TREE_DEPTH} operations. Split it.", span)
    return Node(NodeKind.CALL, name, span, arguments, depth)


class _FormulaParser:
    """A precedence-climbing parser."""

    def __init__(self, tokens: list[_Token]) -> None:
        self._tokens = tokens[::-1]

    def _peek_symbol(self) -> str | None:
        return self._tokens[-1].text if self._tokens[-1].kind in ("symbol", "end") else None

    def expect_symbol(self, symbol: str, description: str = "") -> None:
        if self._peek_symbol() != symbol:
            raise _build_unexpected_error(self._tokens[-1], description or quote_name(symbol))
        self._tokens.pop()

    def parse_expression(self, min_precedence: int, nesting: int) -> Node:
        if nesting > MAX_NESTING:
            message = f"The formula is nested more than {MAX_NESTING} levels deep. Split it."
            raise FormulaError(message, self._tokens[-1].span)
        left, compared = self._parse_operand(nesting), None
        while (precedence := _PRECEDENCE.get(self._peek_symbol() or "", 0)) > min_precedence:
            token = self._tokens.pop()
            if token.text == "if":
                condition = self.parse_expression(precedence, nesting + 1)
                self.expect_symbol("else")
                return _build_call("if", token.span, condition, left, self.parse_expression(0, nesting + 1))
            # A power is right-associative.
            right = self.parse_expression(precedence - (token.text == "^"), nesting + 1)
            if compared and token.text in COMPARISONS:  # 1 < x < 3
                left = _build_call(
                    "and", token.span, left, _build_call(token.text, token.span, compared, right)
                )
            else:
                left = _build_call(token.text, token.span, left, right)
            compared = right if token.text in COMPARISONS else None
        return left

    def _parse_operand(self, nesting: int) -> Node:
        token = self._tokens.pop()
        match token.kind, token.text:
            case "number", _:
                if math.isinf(float(token.text)):
                    raise FormulaError("That number is too large.", token.span)
                return Node(NodeKind.NUMBER, token.text, token.span)
            case "text", _:
                return Node(NodeKind.TEXT, token.text, token.span)
            case ("name", _) | ("symbol", "if") if self._peek_symbol() == "(":
                return self._parse_call(token, nesting)
            case "name" | "quoted", _:
                return Node(NodeKind.COLUMN, token.text, token.span)
            case "symbol", "(":
                inner = self.parse_expression(0, nesting + 1)
                self.expect_symbol(")")
                return inner
            case "symbol", "not":
                return _build_call("not", token.span, self.parse_expression(_NOT_PRECEDENCE, nesting + 1))
            case "symbol", "+" | "-":
                operand = self.parse_expression(_SIGN_PRECEDENCE, nesting + 1)
                return _build_call(token.text, token.span, Node(NodeKind.NUMBER, "0", token.span), operand)
        raise _build_unexpected_error(token, "a column, a number or a function")

    def _parse_call(self, token: _Token, nesting: int) -> Node:
        self.expect_symbol("(")
        arguments = [self.parse_expression(0, nesting + 1)]
        while self._peek_symbol() == ",":
            self._tokens.pop()
            arguments.append(self.parse_expression(0, nesting + 1))
        self.expect_symbol(")")
        name = token.text.lower()
        return _build_call(_FUNCTION_ALIASES.get(name, name), token.span, *arguments)


def _build_unexpected_error(token: _Token, expected: str) -> FormulaError:
    position = "at the end" if token.kind == "end" else f"before {quote_name(token.text)}"
    return FormulaError(f"Expected {expected} {position}.", token.span)
