import io
import os
import zipfile

import numpy as np
import pytest

from logitgui.core.messages import InputError
from logitgui.project.archive import MAX_ARCHIVE_BYTES
from logitgui.project.storage import load_project, save_project
from tests.project.examples import (
    build_example_project,
    edit_manifest,
    find_shared_record,
    load_manifest,
    rewrite_archive,
)
from tests.project.random_projects import flatten_leaves


@pytest.fixture
def path(tmp_path):
    save_project(tmp_path / "work.logit", build_example_project())
    return tmp_path / "work.logit"


def get_load_error(path):
    with pytest.raises(InputError) as error_info:
        load_project(path)
    assert str(error_info.value).startswith(f"Could not open {path.name}: ")
    return str(error_info.value)


def to_npy_bytes(array):
    content = io.BytesIO()
    np.save(content, array)
    return content.getvalue()


def test_a_file_that_is_not_a_project_is_rejected(path):
    assert "no such file" in get_load_error(path.with_name("absent.logit"))
    assert "not a regular file" in get_load_error(path.parent)
    for manifest in ("[]", '{"format": "other"}', None):
        rewrite_archive(path, {"project.json": manifest})
        assert "not a logitgui project" in get_load_error(path)
    for content in (b"", b"a,b\n1,2\n"):
        path.write_bytes(content)
        assert "not a logitgui project" in get_load_error(path)


def test_a_newer_version_is_named(path):
    edit_manifest(path, lambda manifest: manifest.update(version=3, written_by="9.1", shared="changed"))
    assert "newer logitgui (9.1)" in get_load_error(path)


@pytest.mark.parametrize("text", ["{", "[" * 100_000, b"\xff\xfe\xfd", "1" * 10_000], ids=range(4))
def test_malformed_json_is_rejected(path, text):
    rewrite_archive(path, {"project.json": text})
    assert "damaged" in get_load_error(path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"degree": "two"}, "spec.degree should be a whole number"),
        ({"degree": True}, "spec.degree should be a whole number"),
        ({"level": 10**400}, "spec.level should be a number"),
        ({"link": "os.system"}, "spec.link should be one of: logit, probit, cloglog"),
        ({"outcome": None}, "spec.outcome should be text"),
        ({"predictors": "price"}, "spec.predictors should be a list"),
        ({"interactions": [["a", "b", "c"]]}, "spec.interactions[0] should be a list of 2"),
        ({"filters": [{"column": "price"}]}, "spec.filters[0].comparison should be present"),
        ({"filters": [{"$shared": 99}]}, "spec.filters[0] should be a shared index"),
        ({"outcome": {"$member": "../../secret"}}, "spec.outcome should be a member of the archive"),
        ({"colour": "red"}, "this version has no such setting"),
    ],
)
def test_an_invalid_field_is_named(path, change, cause):
    edit_manifest(path, lambda manifest: manifest["content"]["project"]["fit"]["spec"].update(change))
    assert cause in get_load_error(path)


@pytest.mark.parametrize(
    ("type_name", "field", "array", "cause"),
    [
        ("Numbers", "values", np.zeros(49), "equal lengths"),
        ("Numbers", "values", np.zeros((25, 2)), "1-dimensional array of float64"),
        ("Numbers", "values", np.zeros(50, int), "1-dimensional array of float64"),
        ("Numbers", "values", np.full(50, np.inf), "infinite"),
        ("Numbers", "values", np.array([print] * 50), "unsupported dtype object"),
        ("Labels", "codes", np.full(50, 2), "codes must be"),
        ("Labels", "codes", np.full(50, -2), "codes must be"),
        ("PointSet", "xy", np.zeros((3, 80)), "two coordinates"),
    ],
)
def test_an_invalid_array_is_rejected(path, type_name, field, array, cause):
    rewrite_archive(
        path, {find_shared_record(load_manifest(path), type_name)[field]["$member"]: to_npy_bytes(array)}
    )
    assert cause in get_load_error(path)


def test_a_missing_array_is_rejected(path):
    rewrite_archive(path, {"data/0.npy": None})
    assert "member of the archive" in get_load_error(path)


def test_a_huge_declared_shape_is_not_allocated(path):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**15,)})
    rewrite_archive(path, {"data/0.npy": header.getvalue()})
    assert "declared shape (1000000000000000,)" in get_load_error(path)


def test_a_zip_bomb_is_not_unpacked(path):
    rewrite_archive(path, {"data/0.npy": to_npy_bytes(np.zeros(5_000_000))}, zipfile.ZIP_DEFLATED)
    assert "times its size" in get_load_error(path)


@pytest.mark.skipif(os.name == "nt", reason="the file would not be sparse")
def test_an_oversized_file_is_not_read(path):
    os.truncate(path, MAX_ARCHIVE_BYTES + 10**9)
    assert "the limit is 16 GB" in get_load_error(path)
    path.unlink()


def test_random_corruption_is_rejected_or_harmless(path):
    original, expected = path.read_bytes(), flatten_leaves(load_project(path))
    generator = np.random.default_rng(0)
    for length in generator.integers(len(original), size=20):
        path.write_bytes(original[:length])
        get_load_error(path)
    # The zip's directory is at its end, and no checksum covers it.
    for index in [*generator.integers(len(original), size=100), *-generator.integers(1, 500, size=200)]:
        damaged = bytearray(original)
        damaged[index] ^= int(generator.integers(1, 256))
        path.write_bytes(damaged)
        try:
            assert flatten_leaves(load_project(path)) == expected
        except InputError as error:
            assert str(error).startswith("Could not open work.logit")
