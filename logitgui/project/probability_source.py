"""Detect when the inputs of a probability that was copied to another tab have changed."""

from enum import StrEnum

from logitgui.betting.forecast import Forecast
from logitgui.betting.value import ProbabilityEstimate
from logitgui.core.messages import Notice
from logitgui.project.project import Project


class ProbabilitySource(StrEnum):
    PREDICT = "The Fit tab's model or case"
    PLAYGROUND = "The Playground's model"
    MARKET = "The market"

    def get_inputs(self, project: Project) -> object:
        fit, playground, market = project.fit, project.playground, project.odds.market
        return {
            ProbabilitySource.PREDICT: (fit.dataset, fit.spec, fit.predict.entries),
            ProbabilitySource.PLAYGROUND: (playground.point_set, playground.model),
            ProbabilitySource.MARKET: (market.rows, market.price_format, market.method),
        }[self]


class ProbabilitySourceLog:
    """The sources of the probabilities sent since the project was opened. It is not saved."""

    def __init__(self) -> None:
        self._entries: dict[ProbabilityEstimate, tuple[ProbabilitySource, object]] = {}

    def record_source(self, forecast: Forecast, source: ProbabilitySource, project: Project) -> None:
        for estimate in forecast.estimates:
            self._entries[estimate.probability] = source, source.get_inputs(project)

    def clear_entries(self) -> None:
        self._entries.clear()

    def get_stale_notices(self, estimate: ProbabilityEstimate | None, project: Project) -> list[Notice]:
        if estimate not in self._entries:
            return []
        source, inputs = self._entries[estimate]
        text = f"{source} has changed since this probability was sent. Send it again to bring it up to date."
        return [] if inputs == source.get_inputs(project) else [Notice("sent-outdated", text)]
