"""Strict JSON, with null for NaN and infinity."""

import json
import math
from collections.abc import Iterable
from typing import Any

from logitgui.core.messages import Notice

type Json = dict[str, Any]


def build_notices_json(notices: Iterable[Notice]) -> list[Json]:
    return [{"kind": notice.kind, "text": notice.text} for notice in notices]


def _replace_non_finite(item: Any) -> Any:
    if isinstance(item, dict):
        return {key: _replace_non_finite(element) for key, element in item.items()}
    if isinstance(item, list | tuple):
        return [_replace_non_finite(element) for element in item]
    return None if isinstance(item, float) and not math.isfinite(item) else item


def format_json(content: Json) -> str:
    return json.dumps(_replace_non_finite(content), indent=2, allow_nan=False)
