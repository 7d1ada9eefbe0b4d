import numpy as np

from logitgui.data.table import NumericColumn, Table


def test_labels_follow_a_column_and_fall_back_to_names():
    race = NumericColumn("race", np.array([2.0, 1.0, 3.0]), label="Race", level_labels=(("2", "Black"),))
    for column in race, race.categorical, race.take_rows(np.array([0])), race.convert_to_text():
        table = Table((column,))
        assert table.get_display_name("race") == "Race"
        assert [table.get_level_label("race", level) for level in "12"] == ["1", "Black"]
    assert table.get_display_name("absent") == "absent"
