"""Predictions for the rows of another file."""

from dataclasses import replace
from pathlib import Path

from logitgui.analysis.capabilities import Capability
from logitgui.report.renderers.json import Json
from logitgui.report.sections.section import Section, SectionContext, SectionFlag
lazy from logitgui.analysis.scored import ScoredTable, score_dataset
lazy from logitgui.data.reading import read_prediction_file
lazy from logitgui.report.prediction import build_scored_notices, build_scored_table


def compute_result(context: SectionContext) -> ScoredTable:
    analysis, path = context.analysis, context.request.prediction_path
    assert path is not None  # Only --predict selects this section.
    return score_dataset(analysis, read_prediction_file(path, analysis.dataset))


def build_predictions_json(scored: ScoredTable, threshold: float) -> list[Json]:
    """Serialize each row. Without an event, `probability` is that of the predicted class."""
    predictions, outcome = scored.predictions, scored.analysis.outcome
    classes, identifier = scored.predict_classes(threshold), scored.identifier

    def serialize_row(row: int) -> Json:
        index = row, 1 if outcome.has_event else classes.codes[row]
        entry: Json = {
            # A string, because JSON parsers round integers above 2**53.
            **({} if identifier is None else {"id": identifier.get_text(row) or None}),
            "probability": float(predictions.probability[index]),
            "ci_low": float(predictions.low[index]),
            "ci_high": float(predictions.high[index]),
            "class": classes.get_text(row) or None,
            "note": scored.notes.get_text(row) or None,
        }
        if outcome.has_event:
            return entry
        return {
            **entry,
            "probabilities": dict(zip(outcome.classes, predictions.probability[row].tolist(), strict=True)),
        }

    return [serialize_row(row) for row in range(len(classes))]


def build_json(scored: ScoredTable, context: SectionContext) -> Json:
    return {"predictions": build_predictions_json(scored, context.request.threshold)}


SECTION = Section(
    name="predictions",
    compute_result=compute_result,
    build_blocks=lambda scored, context: [build_scored_table(scored, context.request.threshold)],
    build_json=build_json,
    collect_notices=lambda scored: build_scored_notices(scored),  # Deferred: the import is lazy.
    flags=(SectionFlag("--predict", "score the rows of this file", "FILE", Path),),
    apply_flags=lambda request, flags, analysis: replace(request, prediction_path=flags.predict),
    required_capabilities=(Capability.PROBABILITIES,),
)
