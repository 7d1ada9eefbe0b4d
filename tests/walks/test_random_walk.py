"""For the long walk: LOGITGUI_WALK_ACTIONS=5000 python3 tools/test.py tests/walks/test_random_walk.py"""

import itertools
import os
from dataclasses import replace

import pytest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QSlider,
)

from logitgui.analysis.samples import SAMPLES
from logitgui.project.fit import FitState
from logitgui.stats.options import FitMethod, Link
from logitgui.ui.widgets.pages import Pages
from logitgui.ui.workspace import TabName
from tests.random_user import RandomUser
from tests.tables import generate_patients

ACTION_COUNT = int(os.environ.get("LOGITGUI_WALK_ACTIONS", 400))
ACTIONS_PER_ROUND = 25
SEED = int(os.environ.get("LOGITGUI_WALK_SEED", 0))
# A round is too short to reach these by chance and then try a page with them.
VARIANTS = [
    *({"link": link} for link in Link),
    *({"method": method} for method in FitMethod),
    {"degree": 2},
    {"test_size": 0.3},
]


@pytest.fixture
def loaded_app(app):
    app.workspace.fit.set_state("Open sample", FitState(SAMPLES[0].load_dataset(), SAMPLES[0].spec))
    return app


def test_random_actions_raise_nothing_and_leak_nothing(loaded_app, tmp_path, qtbot):
    generate_patients().to_csv(tmp_path / "patients.csv", index=False)
    user = RandomUser(loaded_app, SEED, tmp_path, tmp_path / "patients.csv")
    starts = itertools.cycle([*TabName, *[TabName.FIT] * 4])
    for tab in itertools.islice(starts, ACTION_COUNT // ACTIONS_PER_ROUND):
        # Random settings soon give only errors, so each round restarts from a valid model.
        sample = user.random.choice(SAMPLES)
        spec = replace(sample.spec, **user.random.choice(VARIANTS))
        loaded_app.workspace.fit.set_state("Open sample", FitState(sample.load_dataset(), spec))
        loaded_app.workspace.show_tab(tab)
        for pages in loaded_app.window.tabs.get_page(tab).findChildren(Pages):
            pages.bar.setCurrentIndex(user.random.randrange(pages.bar.count()))
        log_start = len(user.log)
        try:
            with qtbot.captureExceptions() as errors:
                user.run_actions(ACTIONS_PER_ROUND)
            if errors:
                raise errors[0][1]
        except Exception as error:  # Timing affects the run, so the seed may not reproduce it.
            error.add_note("\n".join([sample.title, repr(spec), *user.log[log_start:]]))
            raise
    assert len(set(user.log)) > 100


def test_every_page_fits_a_laptop_and_names_its_controls(loaded_app):
    for page in loaded_app.iterate_pages():
        min_size = loaded_app.window.minimumSizeHint()
        assert min_size.width() <= 1280 and min_size.height() <= 720, page
        for kind in (QAbstractButton, QLineEdit, QComboBox, QSlider, QAbstractItemView):
            for control in loaded_app.find_widgets(kind):
                is_qt_internal = isinstance(control, QHeaderView) or isinstance(
                    control.parent(), QLineEdit | QAbstractItemView
                )
                assert is_qt_internal or control.accessibleName(), f"{page}: {control}"
