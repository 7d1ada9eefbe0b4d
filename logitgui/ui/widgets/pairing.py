"""The controls that tie a probability to the outcome of the selected price."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from logitgui.betting.forecast import CUSTOM_PRICE_INDEX, Forecast
from logitgui.betting.offers import InputRows, Offer
from logitgui.betting.value import RELATIVE_TOLERANCE, ProbabilityEstimate
from logitgui.core.formatting import format_list, quote_name
from logitgui.core.messages import Notice, SuggestedFix
from logitgui.report.betting.text import describe_estimate, format_percentage
from logitgui.ui.document import StateBinding
from logitgui.ui.widgets.calculator import create_estimate_field
from logitgui.ui.widgets.controls import ComboBox
from logitgui.ui.widgets.form import Form
from logitgui.ui.workspace import Workspace

_MAX_FIX_COUNT = 3


class ProbabilityEditor:
    """Adds two rows to `form`, and edits the `forecast` field of `binding` for the selected price."""

    def __init__(
        self,
        workspace: Workspace,
        binding: StateBinding[Any],
        form: Form,
        get_price_index: Callable[[], int],
        *,
        optional: bool = False,
    ) -> None:
        self._workspace = workspace
        self._binding = binding
        self._form = form
        self._get_price_index = get_price_index
        self._outcome = form.add_control(
            ComboBox("Probability of"), "The sent outcome that this price pays on."
        )
        self._outcome.setPlaceholderText("Choose")
        self._outcome.edited.connect(lambda index: self._pair_price(get_price_index(), index))
        tooltip = "The chance of the outcome that you bet on: typed, or sent from a model."
        self._field = form.add_control(create_estimate_field(optional=optional), tooltip)
        self._field.setPlaceholderText("Optional" if optional else "")
        self._field.edited.connect(lambda probability: self.set_probability(probability, self._field.gesture))

    @property
    def _forecast(self) -> Forecast:
        forecast: Forecast = self._binding.state.forecast
        return forecast.drop_unpaired_examples(self._rows)

    @property
    def _rows(self) -> InputRows:
        return self._workspace.odds.state.market.rows

    def get_probability(self) -> ProbabilityEstimate | None:
        """Return the probability that is paired with the selected price, if any."""
        return self._forecast.get_probability(self._rows, self._get_price_index())

    def set_probability(self, probability: ProbabilityEstimate | None, gesture: object = None) -> None:
        forecast = self._forecast.with_probability(self._rows, self._get_price_index(), probability)
        self._binding.edit_fields("Change your probability", gesture, forecast=forecast)

    def get_outdated_notices(self) -> list[Notice]:
        return self._workspace.get_outdated_notices(
            self.get_probability() or self._forecast.selected_probability
        )

    def refresh_controls(self) -> None:
        estimates = self._forecast.estimates
        pairs = self._forecast.resolve_pairs(self._rows)
        options = {
            index: f"{estimate.label}: {format_percentage(estimate.probability.value)}"
            for index, estimate in enumerate(estimates)
        }
        self._outcome.set_options(options)
        self._outcome.show_value(pairs.get(self._get_price_index()))
        is_sent = any(estimate.probability.source for estimate in estimates)
        has_unpaired = len(set(pairs.values())) < len(estimates)
        is_custom = self._get_price_index() == CUSTOM_PRICE_INDEX
        needs_choice = self.get_probability() is None and (has_unpaired or (is_custom and bool(estimates)))
        self._form.set_row_visible(self._outcome, is_sent or needs_choice)
        self._field.show_value(self.get_probability())

    def build_notices(self, offers: Mapping[int, Offer]) -> list[Notice]:
        """Return the notices about pairing. `offers` are the selectable prices, by price index."""
        pairs = self._forecast.resolve_pairs(self._rows)
        pairs = {price_index: index for price_index, index in pairs.items() if price_index in offers}
        if self._get_price_index() in pairs:
            notices = self._check_total(pairs)
        else:
            notices = self._request_pairing(offers, pairs) if self._forecast.estimates else []
        return self.get_outdated_notices() + notices

    def _check_total(self, pairs: Mapping[int, int]) -> list[Notice]:
        total = sum(self._forecast.estimates[index].probability.value for index in pairs.values())
        percentage = format_percentage(total)
        text = f"Your probabilities for this market's outcomes sum to {percentage}, which exceeds 100%."
        return [Notice("probabilities-exceed-one", text)] if total > 1 + 1e3 * RELATIVE_TOLERANCE else []

    def _request_pairing(self, offers: Mapping[int, Offer], pairs: Mapping[int, int]) -> list[Notice]:
        estimates, selected = self._forecast.estimates, self._get_price_index()
        unpaired = [index for index in range(len(estimates)) if index not in pairs.values()]
        if not unpaired:
            return [self._request_probability(offers, pairs)]
        selected_estimate = self._forecast.selected_index
        if not pairs and 1 < len(offers) <= _MAX_FIX_COUNT:
            choices = [(price_index, selected_estimate) for price_index in offers]
            label, probability = estimates[selected_estimate].label, estimates[selected_estimate].probability
            description = describe_estimate(probability)
            text = f"Which price is for {quote_name(label)}? Its probability is {description}."
        else:
            choices = [(selected, index) for index in unpaired] if len(unpaired) <= _MAX_FIX_COUNT else []
            labels = format_list([quote_name(estimates[index].label) for index in unpaired])
            text = (
                f"No price is paired with {labels}. Under Probability of, choose the outcome that this "
                "price pays on, or type a probability."
            )
        fixes = tuple(
            SuggestedFix(
                f"{offers[price_index].text} is for {estimates[index].label}"
                if price_index == CUSTOM_PRICE_INDEX
                else f"{offers[price_index].name} is {estimates[index].label}",
                partial(self._pair_price, price_index, index),
            )
            for price_index, index in choices
        )
        return [Notice("unpaired-outcome", text, fixes)]

    def _request_probability(self, offers: Mapping[int, Offer], pairs: Mapping[int, int]) -> Notice:
        probabilities = {price: self._forecast.estimates[index].probability for price, index in pairs.items()}
        known = format_list(
            [
                f"{format_percentage(estimate.value)} for {offers[index].name}"
                for index, estimate in probabilities.items()
            ]
        )
        text = f"You have {known}, and no probability for {offers[self._get_price_index()].name}."
        if len(offers) != 2:
            return Notice("missing-probability", text)
        (probability,) = probabilities.values()
        # 0.3, not 0.30000000000000004.
        complement = ProbabilityEstimate(round(probability.opposite.value, 15))
        label = f"Use {format_percentage(complement.value)}"
        fix = SuggestedFix(label, partial(self.set_probability, complement))
        return Notice("missing-probability", text, (fix,))

    def _pair_price(self, price_index: int, estimate_index: int) -> None:
        label, gesture = "Pair an outcome with a price", object()
        forecast = self._forecast.pair_price(price_index, estimate_index)
        self._binding.edit_fields(label, gesture, forecast=forecast)
        if price_index != CUSTOM_PRICE_INDEX:
            self._workspace.odds.bind_child("market").edit_fields(label, gesture, backed=price_index)
