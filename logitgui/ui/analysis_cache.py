"""The most recent analyses of one window, shared by the Fit tab and the exports."""

from functools import lru_cache

from logitgui.analysis.spec import ModelSpec
from logitgui.data.dataset import Dataset
lazy from logitgui.analysis.analysis import Analysis, run_analysis
lazy from logitgui.analysis.refit import share_analysis

MAX_CACHED_ANALYSES = 6


class AnalysisCache:
    """`get_analysis(dataset, spec)` fits on a cache miss, so call it on a worker thread."""

    def __init__(self) -> None:
        self.get_analysis = lru_cache(MAX_CACHED_ANALYSES)(_run_shared_analysis)


def _run_shared_analysis(dataset: Dataset, spec: ModelSpec) -> Analysis:
    return share_analysis(run_analysis(dataset, spec))
