import pytest

from logitgui.betting.matching import match_names, match_rows


@pytest.mark.parametrize(
    ("names", "candidates", "expected"),
    [
        ("Home,Draw,Away", "A,D,H", {0: 2, 1: 1, 2: 0}),
        ("1,X,2", "away_win,home win,Tie", {0: 1, 1: 2, 2: 0}),
        ("Arsenal,Draw,Hull", "A,D,H", {1: 1}),
        ("Home,Away", "A,B", {}),
        ("Home,Draw,Away", "A,B,C,D", {}),
        ("Home,Draw,Away", "0,1,2", {}),
        ("1,2,3", "0,1", {}),
        ("1,2,3", "3,2,1", {0: 2, 1: 1, 2: 0}),
        ("Home,home,Away", "Home,Away", {2: 1}),
        (",", ",", {}),
    ],
)
def test_names_match_only_when_unambiguous(names, candidates, expected):
    assert match_names(names.split(","), candidates.split(",")) == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (":2 :3 :4", ":2 :4", {0: 0, 2: 1}),
        (":2 :2 :4", ":2 :4", {2: 1}),
        (":2 :3", ":2 :3 :4", {0: 0, 1: 1}),
        (":2 :3", ":3 :2", {}),
        ("a:2 b:3", "b:5 a:6", {0: 1, 1: 0}),
        ("a:2 b:3", "c:2 b:3", {1: 1}),
        ("a:2 b:3", "b:2 b:3", {1: 1}),
    ],
)
def test_rows_keep_their_identity_through_an_edit(old, new, expected):
    before, after = (tuple(tuple(row.split(":")) for row in text.split()) for text in (old, new))
    assert match_rows(before, after) == expected
