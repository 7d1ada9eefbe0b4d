"""What the user asked to see of a fitted model."""

from dataclasses import dataclass, field
from pathlib import Path

from logitgui.analysis.increments import ROUND_INCREMENTS, PredictorIncrements
from logitgui.analysis.spec import ModelSpec
from logitgui.analysis.validation_plan import EMPTY_PLAN, ValidationPlan
from logitgui.stats.metrics.thresholds import DEFAULT_THRESHOLD, Payoffs


@dataclass(frozen=True)
class ResultRequest:
    """The settings that change the results but not the fit. None selects the default."""

    threshold: float = DEFAULT_THRESHOLD
    fold_count: int | None = None  # None: no cross-validation.
    validation: ValidationPlan = EMPTY_PLAN
    payoffs: Payoffs = field(default_factory=Payoffs)
    performance_class: str | None = None  # The class whose ROC and calibration curves are drawn.
    increments: PredictorIncrements = ROUND_INCREMENTS
    include_crude: bool = False  # Whether each predictor is also fitted alone.
    effect_predictor: str | None = None
    effect_split: str | None = None
    effect_class: str | None = None
    compared_models: tuple[tuple[str, ModelSpec], ...] = ()  # (name, spec)
    prediction_path: Path | None = None  # The file to score.
    include_rows: bool = False  # Whether a report may contain individual rows.
    flagged_sections: frozenset[str] = frozenset()  # The names of sections with a flag on the command line.
