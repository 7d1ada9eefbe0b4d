"""Track which tables are readings of the same data. Names and paths cannot tell: both are reused."""

from weakref import WeakKeyDictionary

from logitgui.data.dataset import Dataset
from logitgui.data.table import Table


class DataLineage:
    """Each table has a unique origin unless `record_reread` links it to another. It keeps no table alive."""

    def __init__(self) -> None:
        self._origins: WeakKeyDictionary[Table, object] = WeakKeyDictionary()

    def get_origin(self, dataset: Dataset | None) -> object:
        """Return a token that all readings of `dataset` share, or None if `dataset` is None."""
        return self._origins.setdefault(dataset.table, object()) if dataset else None

    def record_reread(self, previous: Dataset, current: Dataset) -> None:
        """Give `current` the origin of `previous`."""
        self._origins[current.table] = self.get_origin(previous)
