"""The default event, predictors and level order."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from logitgui.analysis.analysis import run_analysis
from logitgui.analysis.spec import ModelSpec
from logitgui.cli import main
from logitgui.core.messages import InputError
from logitgui.core.progress import Progress, TaskCancelledError
from logitgui.data.dataset import Dataset
from logitgui.data.scales import order_levels
from logitgui.data.table import Table
from tests.tables import generate_patients, to_dataset

FRAME = generate_patients()[["age", "ill"]]
SPEC = ModelSpec("ill")
ROW_COUNT = len(FRAME)


def fit_frame(frame, spec=SPEC):
    return run_analysis(to_dataset(frame), spec)


def get_notices(analysis):
    return {notice.kind: notice for notice in analysis.notices}


@pytest.mark.parametrize(
    "pair",
    """case/control, Checked/Unchecked, Default/No default, Fraud/Not fraud, 1 - Yes/2 - No, Sick/Healthy,
    Abnormal/Normal, Diabetes/Normal, Dead/Alive, Died/Survived, active/inactive, Buyer/Non-buyer, yes/no,
    Attended/Did not attend, Bought/Didn't buy, Unhealthy/Healthy, Not healthy/Healthy, Malignant/Benign,
    Heart disease/No heart disease, Yes. I did/No. I did not, ja/nein, admitted/rejected, 1 = B/0 = C,
    Disease/Disease-free, HasLoan/NoLoan, Employed/Unemployed, Present/Absent, pear/apple, 1/0, 1/-1, 4/2,
    Asthma/Control, +/-""".split(","),  # noqa: SIM905
)
def test_the_default_event(pair):
    expected, other = pair.strip().split("/")
    frame = FRAME.assign(y=np.where(FRAME.ill, expected, other)).drop(columns="ill")
    analysis = fit_frame(frame, ModelSpec("y"))
    assert analysis.outcome.event == expected
    assert analysis.fit.coef == pytest.approx(fit_frame(FRAME).fit.coef)


def test_unlabelled_codes_one_and_two_need_an_event():
    dataset = to_dataset(FRAME.assign(ill=FRAME.ill + 1))
    with pytest.raises(InputError, match="Which is the event") as error:
        run_analysis(dataset, SPEC)
    assert [run_analysis(dataset, fix.settings).outcome.event for fix in error.value.fixes] == ["1", "2"]
    age, ill = dataset.table.columns
    for labels, expected in (("Yes", "No"), "1"), (("control", "case"), "2"):
        labelled = replace(ill, level_labels=tuple(zip("12", labels, strict=True)))
        assert run_analysis(Dataset(Table((age, labelled)), "labelled"), SPEC).outcome.event == expected


def generate_columns():
    generator = np.random.default_rng(1)

    def draw_values(low, high):
        return generator.integers(low, high, ROW_COUNT)

    return [
        ("contact", draw_values(2e9, 1e10), True),
        ("chart", draw_values(1e7, 1e8), True),
        ("MRN", draw_values(1e4, 1e6), True),
        ("Laufnummer", np.arange(ROW_COUNT) + 1, True),
        ("specimen", generator.permutation(ROW_COUNT) + 501, True),
        ("respondent_key", 83_732 + draw_values(1, 30).cumsum(), True),
        (
            "remark",
            np.where(np.arange(ROW_COUNT) % 25, None, np.where(draw_values(0, 2), "late", "moved")),
            True,
        ),
        ("Einkommen", draw_values(20_000, 90_000), False),
        ("Umsatz", np.exp(generator.normal(14, 1, ROW_COUNT)).round(), False),
        ("Kaufpreis", 1000 * draw_values(1000, 9000), False),
        ("timestamp", draw_values(1.6e9, 1.7e9), False),
        ("day", np.arange(ROW_COUNT), False),
        ("Jahr", 1801 + np.arange(ROW_COUNT), False),
        ("lab", np.where(np.arange(ROW_COUNT) % 2, np.nan, generator.random(ROW_COUNT)), False),
    ]


@pytest.mark.parametrize(("name", "values", "is_skipped"), generate_columns())
def test_identifiers_and_nearly_empty_columns_are_skipped(name, values, is_skipped):
    frame = FRAME.assign(**{name: values})
    analysis = fit_frame(frame)
    assert analysis.spec.predictors == (("age",) if is_skipped else ("age", name))
    assert not is_skipped or name in get_notices(analysis)["column-skipped"].text
    assert name in fit_frame(frame, replace(SPEC, predictors=(name,))).spec.predictors


def test_a_column_is_nearly_empty_only_among_rows_with_an_outcome():
    is_asked = np.arange(ROW_COUNT) < 60
    frame = FRAME.assign(ill=FRAME.ill.where(is_asked), lab=np.sin(FRAME.age).where(is_asked))
    assert fit_frame(frame).spec.predictors == ("age", "lab")


def test_columns_computed_from_events_and_trials_are_skipped():
    frame = pd.DataFrame(
        {"dose": np.arange(6.0), "dead": [1, 4, 9, 13, 18, 19], "n": [20, 21, 22, 20, 23, 21]}
    )
    frame = frame.assign(alive=frame.n - frame.dead, percent=(100 * frame.dead / frame.n).round())
    assert fit_frame(frame, ModelSpec("dead", trials="n")).spec.predictors == ("dose",)


def test_small_codes_get_an_offer_and_counts_do_not():
    generator = np.random.default_rng(2)
    frame = FRAME.assign(race=generator.integers(1, 5, ROW_COUNT), arrests=generator.poisson(0.8, ROW_COUNT))
    (fix,) = get_notices(fit_frame(frame))["numeric-codes"].fixes
    analysis = fit_frame(frame, fix.settings)
    assert [column.name for column in analysis.design.columns] == [
        "age",
        "race[2]",
        "race[3]",
        "race[4]",
        "arrests",
    ]
    assert "numeric-codes" not in get_notices(analysis)


def generate_season(price_count=40):
    generator = np.random.default_rng(3)
    home, away = generator.poisson(1.5, 380), generator.poisson(1.2, 380)
    frame = pd.DataFrame(generator.lognormal(1, 0.3, (380, price_count)).round(2)).add_prefix("price")
    return frame.assign(
        team=generator.choice(list("ABCDEFGHIJKLMNOPQRST"), 380),
        home=home,
        shots=home + generator.poisson(9, 380),
        away=away,
        half=generator.binomial(home, 0.45),
        result=np.array(["A", "D", "H"])[np.sign(home - away) + 1],
    )


def test_columns_that_give_the_outcome_away_are_named_before_any_fit(tmp_path, capsys):
    frame = generate_season()
    frame.assign(points=frame.result.map({"A": 0, "D": 1, "H": 3})).to_csv(
        path := tmp_path / "season.csv", index=False
    )
    assert main(["fit", str(path), "--outcome", "result"]) == 2
    assert "--leave-out home away points." in capsys.readouterr().err
    assert (
        main(
            [
                "fit",
                str(path),
                "--outcome",
                "result",
                "--json",
                "--leave-out",
                "home",
                "away",
                "points",
                "half",
            ]
        )
        == 0
    )
    terms = {row["term"] for row in json.loads(capsys.readouterr().out)["coefficients"]}
    assert "shots" in terms and "home" not in terms


def test_a_small_model_with_a_leak_is_fitted_with_an_offer():
    analysis = fit_frame(FRAME.assign(treated=np.where(FRAME.ill, "drug", "none")))
    assert get_notices(analysis)["outcome-leaked"].fixes[0].settings.predictors == ("age",)


def test_a_slow_fit_says_why_before_it_starts():
    def cancel_task(_):
        raise TaskCancelledError

    frame, progress = generate_season(), Progress(on_explanation=cancel_task)
    with pytest.raises(TaskCancelledError):
        progress.run_task(lambda: fit_frame(frame, ModelSpec("result", predictors=tuple(frame.columns[:-1]))))
    assert "separated" in progress.explanation and "128 coefficients" in progress.explanation


@pytest.mark.parametrize("changes", [{}, {"event": "1"}, {"test_size": 0.2}])
def test_only_one_class_names_the_predictor_with_the_blanks(changes):
    frame = FRAME.assign(onset=np.sqrt(FRAME.age).where(FRAME.ill == 1), age=FRAME.age.where(FRAME.index > 4))
    with pytest.raises(InputError, match="“onset” is blank in every row with ill = 0") as error:
        fit_frame(frame, replace(SPEC, **changes))
    assert fit_frame(frame, error.value.fixes[0].settings).spec.predictors == ("age",)


@pytest.mark.parametrize(
    "text",
    [
        "low|medium|high",
        "Low|High",
        "Strongly disagree|Disagree|Agree|Strongly-agree",
        "Never|Sometimes|Often|Always",
        "S|M|L|XL",
        "Jan|Feb|Apr|Dec",
        "Monday|Friday|Sunday",
        "<5|5-9|10-14|15+",
        "Under 18|18 to 64|65 and over",
        "None|1–2|3–10|More than 10",
        "0|<5|5|>5",
        "Less than $10,000|$10,000 - $24,999|$25k-$100k|$100,000 or more",
        "5-10k|10-20k|20k+",
        "<18.5|18.5-24.9|≥25",
        "(-Inf,-5]|(-5,5]|(5,100]|(100, Inf]",
        "0-5yrs|6-11yrs|12+ yrs",
        "2 weeks|6-12 months|1-2 years",
        "1st|2nd|10th",
        "1 - poor|2 - fair|10 - best",
    ],
)
def test_ordered_labels(text):
    expected = text.split("|")
    assert order_levels(sorted(expected)) == order_levels(expected[::-1]) == expected


@pytest.mark.parametrize(
    "text", ["high|low|other", "M|S", "2 kg|10 lb", "1-0|2-1|0-0", "1-10|5-20", "site 2|site 10"]
)
def test_labels_without_an_order(text):
    assert order_levels(text.split("|")) is None


def test_a_file_is_read_with_its_levels_in_order(tmp_path, capsys):
    frame = FRAME.assign(age=np.select([FRAME.age < 45, FRAME.age < 55], ["<45", "45-54"], "55+"))
    frame.to_csv(path := tmp_path / "bands.csv", index=False)
    assert main(["fit", str(path), "--outcome", "ill", "--json"]) == 0
    terms = [row["term"] for row in json.loads(capsys.readouterr().out)["coefficients"]]
    assert terms == ["(Intercept)", "age[45-54]", "age[55+]"]
