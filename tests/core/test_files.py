import os
import sys

import pytest

from logitgui.core.files import validate_export_path, write_atomically
from logitgui.core.messages import InputError

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links and named pipes")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        *(
            (name, "source data")
            for name in ("a.csv", "absent/../a.csv", "here/a.csv", "soft.csv", "hard.csv")
        ),
        ("project.csv", "open project"),
        ("new.xls", "must end in .csv or .xlsx"),
        ("workbook.csv", "link to other.xlsx"),
    ],
)
def test_an_export_path_is_refused_under_any_spelling(tmp_path, name, cause):
    source, project = tmp_path / "a.csv", tmp_path / "a.logit"
    source.touch()
    project.touch()
    (tmp_path / "hard.csv").hardlink_to(source)
    links = {"here": tmp_path, "soft.csv": source, "project.csv": project, "workbook.csv": "other.xlsx"}
    for link, target in links.items():
        (tmp_path / link).symlink_to(target)
    validate_export_path(tmp_path / "new.CSV", (".csv", ".xlsx"), [None, source], project)
    with pytest.raises(InputError, match=cause):
        validate_export_path(tmp_path / name, (".csv", ".xlsx"), [None, source], project)


def test_a_special_file_is_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.csv")
    with pytest.raises(InputError, match="not a regular file"), write_atomically(pipe):
        pass
    assert pipe.is_fifo()
