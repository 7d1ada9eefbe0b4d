"""Matched sets and the random intercept in the window. Literal values are from R's glmer."""

from dataclasses import replace

from scipy.special import expit

from logitgui.analysis.spec import ModelSpec
from logitgui.data.coding import CodingKind
from tests.grouped_data import SMALL_GROUPS, generate_grouped_frame
from tests.tables import to_dataset

DATASET = to_dataset(generate_grouped_frame(SMALL_GROUPS))
PLAIN = ModelSpec("y", predictors=("dose", "smoke"))


def test_a_random_intercept_shows_its_variance_and_predicts_for_a_group(app):
    app.open_dataset(DATASET, replace(PLAIN, random_intercept="site"))
    assert "within the same site" in app.get_text()
    app.click_button("View: Groups")
    assert "SD of 1.02" in app.get_text()
    app.open_page("Predict")
    app.type_text("dose", "5")
    app.type_text("smoke", "1")
    z = -2.98179595 + 5 * 0.472810402 + 0.744353399
    assert f"in a new site is {expit(z):.1%}" in app.get_text()
    app.select_option("site", "s01")
    assert f"in site = s01 is {expit(z - 0.186746498):.1%}" in app.get_text()


def test_pages_of_probabilities_say_why_matched_sets_have_none(app):
    spec = replace(PLAIN, matched_by="site")
    app.open_dataset(DATASET, spec)
    for page in ("Effects", "Performance", "Predict"):
        app.open_page(page)
        assert "no probabilities" in app.get_text()
        assert not app.get_metrics()
    app.open_dataset(DATASET, spec.with_coding("dose", kind=CodingKind.SPLINE, knot_count=3))
    app.open_page("Effects")
    assert app.find_widget("View: Splines").isChecked()
    assert not app.find_widget("View: Marginal effects").isEnabled()


def test_the_study_design_section_selects_each_family(app):
    app.open_dataset(DATASET, PLAIN)
    app.click_button("Study design")
    app.select_option("Each row is", "One of several from a subject or site")
    app.select_option("Cluster", "site")
    app.select_option("Odds ratios", "Within a group")
    assert app.project.fit.spec == replace(PLAIN, random_intercept="site")
    app.select_option("Each row is", "One of a matched set")
    app.select_option("Matched by", "site")
    assert app.project.fit.spec == replace(PLAIN, matched_by="site")
    assert "12 of 48" in app.get_text()
