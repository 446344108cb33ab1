"""What the openings for an experiment and for a change share: an effect in words, with its range."""

from reporter.analyses.page.slots import Scale, column, message, percent, size
from reporter.results.associations import Balance
from reporter.results.base import Interval
from reporter.results.effects import Effect
from reporter.results.page import Figure, KeyFigure, Message, Slot

Gap = tuple[Figure, Figure, Figure]
# The nearer limit is under this share of the estimate where the p-value lies between about 0.04 and 0.05.
_BORDERLINE = 0.05


def way(effect: Effect) -> str:
    return "higher" if (effect.difference.estimate or 0) > 0 else "lower"


def as_shares(found: Interval) -> Gap:
    estimate, lower, upper = (percent(value or 0) for value in (found.estimate, found.lower, found.upper))
    return estimate, lower, upper


def _bare(figure: Figure) -> Figure:
    return figure.model_copy(update={"style": "number"} if figure.style == "points" else {})


def ends(gap: Gap) -> dict[str, Slot]:
    """The limits without their signs: from the nearer to zero, or for a range that holds it, the lower and upper."""
    _, lower, upper = gap
    if lower.value <= 0 <= upper.value:
        return {"lower": size(lower), "upper": upper}
    near, far = sorted(map(size, (lower, upper)), key=lambda figure: figure.value)
    return {"near": _bare(near), "far": _bare(far)}


def is_borderline(effect: Effect) -> bool:
    near = min(abs(effect.difference.lower or 0), abs(effect.difference.upper or 0))
    return effect.clear and near < _BORDERLINE * abs(effect.difference.estimate or 0)


def started_unequal(balance: Balance, first: Slot, second: Slot) -> Message:
    """The places are those of the `first` and the `second` of its means."""
    values = [value or 0 for value in balance.values]
    other, own = Scale("amount", name=balance.name).figures(values, values[1] - values[0])
    slots: dict[str, Slot] = {"figure": own, "place": second, "other_figure": other, "other_place": first}
    return message("effect.unequal", column=column(balance.name), **slots)


def key_gap(gap: Gap, clear: bool, adjusted: bool = False) -> KeyFigure:
    code = "key.effect" + ("" if clear else ".unclear") + (".adjusted" if adjusted else "")
    return KeyFigure(
        figure=gap[0].model_copy(update={"signed": True}), label=message(code, lower=_bare(gap[1]), upper=_bare(gap[2]))
    )


def ruled_out(gap: Gap, adjusted: bool = False) -> Message:
    """What a null result does say."""
    return message("effect.ruled_out" + ".adjusted" * adjusted, **ends(gap))


def gap_of(scale: Scale, found: Interval, pair: list[Figure], as_printed: bool) -> Gap:
    """With `as_printed`, the estimate is what the reader gets from the two figures, if that lies within its range."""
    decimals = min(figure.decimals for figure in pair)
    estimate, lower, upper = scale.gap(found)
    printed = round(pair[1].value - pair[0].value, decimals) + 0.0
    if as_printed and not scale.base and lower.value < printed < upper.value:
        estimate = estimate.model_copy(update={"value": printed, "decimals": decimals})
    return estimate, lower, upper
