"""Saved state of the Fit tab."""

from dataclasses import dataclass, field, replace
from itertools import count

from logitgui.analysis.increments import PredictorIncrements
from logitgui.analysis.request import ResultRequest
from logitgui.analysis.spec import ModelSpec
from logitgui.data.dataset import Dataset
from logitgui.project.effects import EffectsState
from logitgui.project.performance import PerformanceState
from logitgui.project.predict import PredictState
from logitgui.stats.metrics.thresholds import Payoffs


@dataclass(frozen=True)
class PinnedModel:
    """A model specification saved for comparison. It is refitted to the current dataset."""

    name: str
    spec: ModelSpec


@dataclass(frozen=True)
class FitState:
    dataset: Dataset | None = None
    spec: ModelSpec = field(default_factory=ModelSpec)
    increments: PredictorIncrements = field(default_factory=PredictorIncrements)
    pinned: tuple[PinnedModel, ...] = ()
    performance: PerformanceState = field(default_factory=PerformanceState)
    predict: PredictState = field(default_factory=PredictState)
    effects: EffectsState = field(default_factory=EffectsState)
    compared: str | None = None  # The name of the pinned model on the Compare page. None: the latest.
    include_crude: bool = False

    @property
    def datasets(self) -> tuple[Dataset | None, ...]:
        """The model's data, the file to score and the file to validate on."""
        return self.dataset, self.predict.cases, self.performance.validation.external_data

    @property
    def comparison_model(self) -> PinnedModel | None:
        """The pinned model that the current one is compared with."""
        named = (model for model in self.pinned if model.name == self.compared)
        return next(named, self.pinned[-1] if self.pinned else None)

    def build_request(self) -> ResultRequest:
        """Return the result settings of every page."""
        return ResultRequest(
            threshold=self.performance.threshold,
            fold_count=self.performance.requested_fold_count,
            validation=self.performance.validation,
            payoffs=self.performance.payoffs or Payoffs(),
            performance_class=self.performance.selected_class,
            increments=self.increments,
            include_crude=self.include_crude,
            effect_predictor=self.effects.predictor,
            effect_split=self.effects.split,
            effect_class=self.effects.selected_class,
            compared_models=tuple((model.name, model.spec) for model in self.pinned),
        )

    def with_spec(self, spec: ModelSpec) -> FitState:
        """Return a copy with `spec`, dropping the increments of columns whose log transform changed."""
        changed_columns = spec.log_transformed ^ self.spec.log_transformed
        return replace(self, spec=spec, increments=self.increments.without_columns(changed_columns))

    def with_pinned(self, spec: ModelSpec) -> FitState:
        """Return a copy with `spec` pinned, unless it already is, and selected for comparison."""
        for model in self.pinned:
            if model.spec == spec:
                return replace(self, compared=model.name)
        used_names = {model.name for model in self.pinned}
        candidates = (f"Model {number}" for number in count(len(used_names) + 1))
        name = next(candidate for candidate in candidates if candidate not in used_names)
        return replace(self, pinned=(*self.pinned, PinnedModel(name, spec)), compared=name)

    def with_comparison_name(self, name: str) -> FitState:
        pinned = tuple(
            replace(model, name=name) if model is self.comparison_model else model for model in self.pinned
        )
        return replace(self, pinned=pinned, compared=name)
