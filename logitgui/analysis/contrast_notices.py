"""The notice that names nested predictors."""

from logitgui.analysis.analysis import Analysis
from logitgui.analysis.estimability import find_nestings
from logitgui.core.formatting import format_list
from logitgui.core.messages import Notice, SuggestedFix


def build_nesting_notices(analysis: Analysis) -> tuple[Notice, ...]:
    """Return one notice for each nested predictor, with fixes that drop either side of the nesting."""
    variables, notices = analysis.design.variables, []
    for inner in dict.fromkeys(nesting.inner for nesting in find_nestings(analysis)):
        enclosing = [variables[item.outer] for item in find_nestings(analysis) if item.inner == inner]
        name, outers = variables[inner].display_name, [variable.display_name for variable in enclosing]
        text = (
            f"{name} is nested in {format_list(outers)}: each level of {name} has one value of "
            f"{'it' if len(outers) == 1 else 'each'}. The differences between the levels of {name} include "
            f"those of {format_list(outers, 3)}, for which there is no separate estimate."
        )
        fixes = (
            SuggestedFix(f"Leave out {item.display_name}", analysis.spec.without_predictor(item.name))
            for item in (enclosing[0], variables[inner])
        )
        notices.append(Notice("nested", text, tuple(fixes)))
    return tuple(notices)
