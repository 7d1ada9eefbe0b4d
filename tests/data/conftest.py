import pytest

from logitgui.data.dataset import ReadOptions
from logitgui.data.reading import read_file
from tests.data.reading_helpers import force_block_reading


@pytest.fixture(params=["whole", "in blocks"])
def read_content(request, tmp_path, monkeypatch):
    """Return a function that writes text or bytes to a file and reads it, whole or in blocks."""
    if request.param == "in blocks":
        force_block_reading(monkeypatch, 24)

    def write_and_read(content, name="data.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path, ReadOptions(**options))

    return write_and_read
