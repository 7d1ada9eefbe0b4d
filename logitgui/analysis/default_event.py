"""Select the level of a two-level outcome that is the event."""

import re
from collections.abc import Sequence
from dataclasses import replace

from logitgui.analysis.spec import ModelSpec
from logitgui.core.formatting import quote_name
from logitgui.core.messages import InputError, SuggestedFix
from logitgui.data.parsing.numerals import parse_plain_number
from logitgui.data.table import Column


def _split_words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_YES_WORDS = _split_words(
    "yes y true + positive pos ja j oui si sí sì sim da tak ano igen evet kyllä wahr vrai verdadero"
)
_NO_WORDS = _split_words(
    "no n false - negative neg nein non nee nej não nie ne nem hayır ei falsch faux falso"
)
_EVENT_WORDS = _split_words(
    "case cases event dead death died deceased expired disease diseased ill sick infected affected malignant "
    "cancer tumor tumour patient abnormal anomaly present presence checked selected ticked detected on "
    "fraud fraudulent spam default defaulted delinquent churn churned attrited left cancelled canceled "
    "defect defective faulty relapse relapsed recurrence success successful pass passed win won "
    "accept accepted admit admitted approved granted hired converted purchased bought"
)
_NON_EVENT_WORDS = _split_words(
    "control controls ctrl healthy normal well alive living survived survivor censored benign absent absence "
    "off legit legitimate genuine ham repaid paid current stayed retained existing ok "
    "fail failed failure loss lost lose reject rejected denied declined refused"
)
_NEGATION_WORDS = _split_words("no not non never none without nil free kein keine nicht ohne sans pas sin")
_NEGATION_PREFIXES = "non", "not", "no", "un", "in", "im", "ir", "dis", "ab", "a"
_LEADING_CODE = re.compile(r"[\[(]?(\d+) ?[-–:.=)\] ] *(?=[^\W\d])")


def find_default_event(column: Column, levels: Sequence[str], spec: ModelSpec) -> int:
    """Return the index of the event in the two `levels` of `column`: the last, unless their words disagree.

    Raise InputError, with a fix for each level, if they are unlabelled codes such as 1 and 2.
    """
    labels = [column.get_level_label(level) for level in levels]
    codes = [parse_plain_number(level) for level in levels]
    if set(codes) in ({0, 1}, {-1, 1}):
        return codes.index(1)
    if None not in codes and min(filter(None, codes), default=0) == 1 and labels == list(levels):
        raise InputError(
            f"The outcome {quote_name(column.name)} is coded {levels[0]} and {levels[1]}, and either could "
            "mean yes. Which is the event?",
            *(SuggestedFix(f"{level} is the event", replace(spec, event=level)) for level in levels),
        )
    first, second = (_score_label(labels[index], labels[1 - index], column.name) for index in (0, 1))
    return int(second >= first)


def _tokenize_label(label: str) -> list[str]:
    text = re.sub("(?<=[a-z])(?=[A-Z])", " ", label).casefold()
    text = re.sub("n['’]t\\b", " not", text[code.end() :] if (code := _LEADING_CODE.match(text)) else text)
    return re.findall(r"[^\W_]+", text) or [text]


def _score_label(label: str, other_label: str, column_name: str) -> tuple[int, ...]:
    """Return the evidence that `label` is the event rather than `other_label`, strongest kind first."""
    words, code = _tokenize_label(label), _LEADING_CODE.match(label)
    is_answer = len(words) == 1 or words[0] in ("yes", "positive", "negative")
    answer = (words[0] in _YES_WORDS) - (words[0] in _NO_WORDS) if is_answer else 0
    is_named = "".join(words) == "".join(_tokenize_label(column_name))
    is_coded_zero = bool(code and not int(code[1]))
    return answer, -is_coded_zero, is_named, _compute_polarity(words, _tokenize_label(other_label))


def _compute_polarity(words: list[str], other_words: list[str]) -> int:
    """Return 1 if `words` name an event, -1 if they name its absence, and 0 if they are unknown."""
    is_negated = not _NEGATION_WORDS.isdisjoint(words)
    for prefix in _NEGATION_PREFIXES:
        if "".join(words) == prefix + "".join(other_words):
            words, is_negated = other_words, True
            break
    polarity = (not _EVENT_WORDS.isdisjoint(words)) - (not _NON_EVENT_WORDS.isdisjoint(words))
    if is_negated:  # "Not healthy" is an event, and "No default" is not.
        return 1 if not {"healthy", "normal", "well", "alive", "ok"}.isdisjoint(words) else -1
    return polarity
