"""A small example project, and helpers that modify its file."""

import json
import zipfile

import numpy as np

from logitgui.analysis.spec import ModelSpec
from logitgui.data.dataset import Dataset
from logitgui.data.table import CategoricalColumn, NumericColumn, Table
from logitgui.project.fit import FitState
from logitgui.project.project import Project, SavedProject


def build_example_project(row_count=50, seed=0):
    generator = np.random.default_rng(seed)
    outcome = CategoricalColumn("sold", generator.integers(0, 2, row_count, np.int8), ("no", "yes"))
    table = Table((NumericColumn("price", generator.normal(size=row_count)), outcome))
    return SavedProject(Project(fit=FitState(Dataset(table, "houses"), ModelSpec("sold"))), "Fit")


def read_members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite_archive(path, changes, compression=zipfile.ZIP_STORED):
    """Replace the archive members in `changes`; a value of None removes the member."""
    contents = read_members(path) | changes
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in contents.items():
            if content is not None:
                archive.writestr(name, content)


def load_manifest(path):
    return json.loads(read_members(path)["project.json"])


def edit_manifest(path, edit):
    manifest = load_manifest(path)
    edit(manifest)
    rewrite_archive(path, {"project.json": json.dumps(manifest)})


def find_shared_record(manifest, type_name):
    return next(record for record in manifest["shared"] if record["$type"] == type_name)
