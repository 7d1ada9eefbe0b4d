from dataclasses import dataclass

import pytest

from logitgui.project.decoding import DecodeError, decode_record
from logitgui.project.encoding import EncodedTree, encode_record


@dataclass(frozen=True)
class Width:
    value: float


@dataclass(frozen=True)
class Height:
    value: float


type Dimension = Width | Height
type Dimensions = tuple[Dimension | None, ...]


@dataclass(frozen=True)
class Shape:
    dimensions: Dimensions


def test_nested_type_aliases_round_trip():
    shape = Shape((Height(1.0), None, Width(2.0)))
    assert decode_record(Shape, encode_record(shape, "data", {})) == shape


def test_a_field_with_a_type_alias_is_validated():
    with pytest.raises(DecodeError, match="dimensions should be a list"):
        decode_record(Shape, EncodedTree({"dimensions": 1}, [], {}))
