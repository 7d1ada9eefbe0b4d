"""Look up design columns by their components. The intercept is column 0.

Models are hierarchical, so removing components from a column always gives another column.
"""

from collections import defaultdict
from collections.abc import Iterable

from logitgui.data.design import ColumnComponent, Design


def _build_key(components: Iterable[ColumnComponent]) -> tuple[tuple[int, int], ...]:
    return tuple(sorted((component.variable, component.index) for component in components))


class DesignColumnIndex:
    def __init__(self, design: Design) -> None:
        self.components = [(), *(column.components for column in design.columns)]
        self._indices = {_build_key(components): index for index, components in enumerate(self.components)}
        self.columns_by_component: dict[ColumnComponent, list[int]] = defaultdict(list)
        for index, components in enumerate(self.components):
            for component in set(components):
                self.columns_by_component[component].append(index)

    def get_powers(self, component: ColumnComponent) -> list[int]:
        """Return the power of `component` in each column that contains it."""
        return [self.components[column].count(component) for column in self.columns_by_component[component]]

    def get_column_without(self, column: int, *variables: int) -> int:
        """Return the column that results from removing `variables` from `column`."""
        remaining = (item for item in self.components[column] if item.variable not in variables)
        return self._indices[_build_key(remaining)]

    def get_lower_power_column(self, column: int, component: ColumnComponent) -> int:
        """Return the column that has one power less of `component` than `column`."""
        remaining = list(self.components[column])
        remaining.remove(component)
        return self._indices[_build_key(remaining)]
