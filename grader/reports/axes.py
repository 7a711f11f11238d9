"""A numeric axis with round ticks, for any values at all."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

_LARGEST = 1e150  # far enough from overflow that sums and ratios of two values stay finite
_MARGIN = 0.04
_MOST_TICKS = 6
_LABEL_ROOM = 30  # characters that fit along an axis on a phone


def drawable(*values: float) -> bool:
    """Tells whether all the values can be plotted, which NaN and the infinities cannot."""
    return all(abs(value) < _LARGEST for value in values)


@dataclass
class Tick:
    percent: float
    label: str


@dataclass
class Axis:
    low: float
    high: float
    whole: bool = False  # every value is a whole number, so no tick falls between two
    levels: tuple[float, ...] = ()  # ticks that take the place of the round ones

    @classmethod
    def around(cls, values: Iterable[float]) -> "Axis":
        """Makes an axis that spans these drawable values. There may be none, or all may be equal."""
        ordered = sorted(values) or [0, 1]
        low, high = ordered[0], ordered[-1]
        size = max(abs(low), abs(high))
        if size < 1 / _LARGEST:
            return cls(-1, 1)
        margin = (high - low) * _MARGIN if high - low > size * 1e-9 else size / 10
        return cls(low - margin, high + margin, all(float(value).is_integer() for value in ordered))

    def mark_levels(self, values: Iterable[float]) -> None:
        """Puts the ticks at the values themselves, if they are a few whole numbers with room between them."""
        levels = sorted(set(values))
        gaps = (self.share(b) - self.share(a) for a, b in pairwise(levels))
        if self.whole and all(gap > 0.08 for gap in gaps):
            self.levels = tuple(levels)

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)

    def percent(self, value: float) -> float:
        return round(100 * self.share(value), 1)

    @property
    def ticks(self) -> list[Tick]:
        rough = max((self.high - self.low) / _MOST_TICKS, self.whole)
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        values = [step * i for i in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]
        ticks = [Tick(self.percent(value), f"{value:.12g}") for value in self.levels or values]
        crowded = sum(len(tick.label) for tick in ticks) > _LABEL_ROOM
        return ticks[::2] if crowded else ticks
