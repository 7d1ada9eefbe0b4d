"""The interface of a result section, which the command, the reports and the window all consume."""

from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Any

from logitgui.analysis.analysis import Analysis, cache_per_analysis
from logitgui.analysis.capabilities import Capability
from logitgui.analysis.request import ResultRequest
from logitgui.analysis.spec import ModelSpec
from logitgui.analysis.validation_plan import EMPTY_PLAN, ValidationPlan
from logitgui.core.formatting import format_list, quote_name
from logitgui.core.messages import InputError, Notice
from logitgui.report.document.blocks import Block, Paragraph, ParagraphStyle
from logitgui.report.renderers.json import Json
lazy from logitgui.analysis.performance import Assessment, assess_performance


class Medium(Enum):
    TERMINAL = auto()  # The command's text and JSON.
    REPORT = auto()
    WINDOW = auto()


class Chapter(StrEnum):
    """The headings of a report, in order."""

    SUMMARY = "Summary"
    NOTICES = "Notices"
    DATA = "Data and exclusions"
    METHODS = "Methods"
    MODEL = "Model"
    EFFECTS = "Effects"
    PERFORMANCE = "Performance"
    CHECKS = "Checks"
    COMPARISON = "Comparison"
    ROWS = "Rows"


@dataclass(frozen=True, eq=False)
class SectionContext:
    """The inputs of every section in one output, and the results that several of them share."""

    analysis: Analysis
    request: ResultRequest
    medium: Medium

    @property
    def optional_assessment(self) -> Assessment | None:
        """The `assessment`, or None if the model has no probabilities."""
        return self.assessment if self.analysis.has_capability(Capability.PROBABILITIES) else None

    @property
    def assessment(self) -> Assessment:
        """The assessment that the plots show. The command prints a validation plan in its own section."""
        request = self.request
        uses_plan = not (self.medium is Medium.TERMINAL or request.fold_count or self.analysis.held_out)
        return self.get_assessment(request.fold_count, request.validation if uses_plan else EMPTY_PLAN)

    def get_assessment(self, fold_count: int | None, plan: ValidationPlan) -> Assessment:
        request = self.request
        overlaid_models = () if self.medium is Medium.TERMINAL else request.compared_models
        return _get_assessment(self.analysis, fold_count, request.performance_class, overlaid_models, plan)


@cache_per_analysis  # So that a command with --report assesses the model once.
def _get_assessment(
    analysis: Analysis,
    fold_count: int | None,
    class_name: str | None,
    models: tuple[tuple[str, ModelSpec], ...],
    plan: ValidationPlan,
) -> Assessment:
    return assess_performance(analysis, fold_count, class_name, models, plan)


@dataclass(frozen=True)
class SectionFlag:
    """A flag of `logitgui fit`. Without `metavar` it takes no value."""

    name: str
    help: str
    metavar: str | None = None
    parse_value: Callable[[str], object] = str
    is_list: bool = False

    @property
    def destination(self) -> str:
        """The attribute of the parsed arguments, which is None if the flag is absent."""
        return self.name.removeprefix("--").replace("-", "_")


@dataclass(frozen=True)
class SectionView:
    """A view on the Model or Effects page, as the section's `chapter` selects."""

    label: str
    progress_label: str
    column_stretches: tuple[int, ...] = ()  # Relative widths. A column without an entry has 1.
    uses_increments: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Section[Result]:
    """One part of the results.

    Reports contain it if it has a `chapter`, and the window if it has a `view`. The command prints it if
    `is_printed_by_default` or if one of its `flags` is given, and then it needs `build_json`.
    """

    name: str
    compute_result: Callable[[SectionContext], Result]
    build_blocks: Callable[[Result, SectionContext], Iterable[Block]]
    build_json: Callable[[Result, SectionContext], Json] = lambda result, context: {}
    collect_notices: Callable[[Result], Iterable[Notice]] = lambda result: ()
    chapter: Chapter | None = None
    view: SectionView | None = None
    is_printed_by_default: bool = False
    flags: tuple[SectionFlag, ...] = ()
    # Copies the values of `flags` into the request, or raises InputError. Called only if one is given.
    apply_flags: Callable[[ResultRequest, Namespace, Analysis], ResultRequest] = lambda request, *_: request
    # The inverse, for the exported command: each flag's name and values.
    export_flags: Callable[[ResultRequest, Analysis], Iterable[tuple[str, ...]]] = lambda *_: ()
    # If the model lacks a capability, or the function returns a reason, the reason replaces the result.
    required_capabilities: tuple[Capability, ...] = ()
    get_unavailable_reason: Callable[[Analysis], str] = lambda analysis: ""
    # False omits the section from reports and the window without a reason, as for an unused feature.
    is_relevant: Callable[[SectionContext], bool] = lambda context: True

    def resolve_unavailable_reason(self, analysis: Analysis) -> str:
        """Return why this section does not apply to `analysis`, or "" if it does."""
        reasons = filter(None, map(analysis.get_unsupported_reason, self.required_capabilities))
        return next(reasons, "") or self.get_unavailable_reason(analysis)

    def evaluate_result(self, context: SectionContext) -> SectionOutput:
        """Compute the result, unless the section is unavailable for `context.analysis`."""
        reason = self.resolve_unavailable_reason(context.analysis)
        return SectionOutput(self, context, None if reason else self.compute_result(context), reason)


@dataclass(frozen=True, eq=False)
class SectionOutput:
    """A section's result, or the reason why it has none."""

    section: Section[Any]
    context: SectionContext
    result: Any
    unavailable_reason: str

    def build_blocks(self) -> list[Block]:
        if self.unavailable_reason:
            return [Paragraph(self.unavailable_reason, ParagraphStyle.NOTE)]
        return list(self.section.build_blocks(self.result, self.context))

    def build_json(self) -> Json:
        return {} if self.unavailable_reason else self.section.build_json(self.result, self.context)

    def collect_notices(self) -> list[Notice]:
        return [] if self.unavailable_reason else list(self.section.collect_notices(self.result))


def get_analysis(context: SectionContext) -> Analysis:
    """The `compute_result` of a section whose results are all cached on the analysis."""
    return context.analysis


def build_notice_blocks(notices: Iterable[Notice]) -> list[Block]:
    """Return one paragraph per distinct notice text."""
    texts = dict.fromkeys(notice.text for notice in notices)
    return [Paragraph(text, ParagraphStyle.NOTICE) for text in texts]


def require_predictors(analysis: Analysis, names: Sequence[str]) -> None:
    """Raise InputError if one of `names` is not a predictor of `analysis`."""
    predictors = analysis.spec.predictors or ()
    for name in names:
        if name not in predictors:
            raise InputError(
                f"{quote_name(name)} is not a predictor. The model has {format_list(predictors, 12)}."
            )
