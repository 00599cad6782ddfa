"""The points of a sweep: every listed point with every point of the grid, less those that a constraint rules out."""

import functools
import itertools
import math
import re
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tmasim import _core
from tmasim.job import spell

Point = dict[str, Any]
Predicate = Callable[[Point], bool]
MOST_POINTS = 1_000_000

# A name, a number, or a word such as 128B; but not a function's name.
_TOKEN = re.compile(r"(?<![\w.])[\w.]+(?![\w.]|\s*\()")
_NUMBER = re.compile(r"(0x[\da-fA-F]+|[\d.]+)?([KMG]iB)?")
_OPERATORS = {"and": "write &&", "or": "write ||", "not": "write !"}
_COMPARISON = re.compile(r"([\w.]+)\s*([=!]=)\s*([\w.]+)")


def _compare_words(comparison: re.Match[str]) -> str:
    left, operator, right = comparison.groups()
    if _NUMBER.fullmatch(left) or _NUMBER.fullmatch(right):
        return comparison[0]
    return str(int((left.lower() == right.lower()) == (operator == "==")))


def _as_operand(value: Any) -> str:
    if type(value) is int and value >= 0:
        return str(value)
    text = spell(value)
    return text if _TOKEN.fullmatch(text) else f"({text})"


# A constraint names only some of the keys, so many points give it the same text.
@functools.lru_cache(1 << 14)
def _holds(text: str) -> bool:
    return _core.evaluate(_COMPARISON.sub(_compare_words, text)) != 0


@dataclass(frozen=True)
class Constraint:
    """An expression in the trace language, over a point's keys. It can also compare words."""

    text: str
    place: str = "where"

    def check_names(self, values: Mapping[str, Iterable[Any]], unset: Container[str]) -> None:
        """A misspelt key or word would only compare false."""
        words = {spell(value).lower() for each in values.values() for value in each}
        for name in _TOKEN.findall(re.sub(r"sizeof\(\w+\)", "", self.text)):
            if name in unset:
                raise _core.InputError(f"{self.place}: not every point gives '{name}'; give it a default with `set`")
            if name not in values and name.lower() not in words and not _NUMBER.fullmatch(name):
                hint = _OPERATORS.get(name) or f"{_core.suggest(list(values), name)} (`set` can give another param)"
                raise _core.InputError(f"{self.place}: '{name}' is no key or value of the sweep; {hint}")

    @functools.cached_property
    def _pieces(self) -> list[str]:
        """Every second one is a token."""
        return re.split(f"({_TOKEN.pattern})", self.text.replace("\n", " "))

    def __call__(self, point: Point) -> bool:
        pieces = self._pieces.copy()
        pieces[1::2] = [_as_operand(point[token]) if token in point else token for token in pieces[1::2]]
        text = "".join(pieces)
        try:
            return _holds(text)
        except _core.InputError as error:
            raise _core.InputError(f"{self.place}: cannot evaluate {text}: {error}") from None


def _checked(constraint: str | Predicate, values: Mapping[str, Iterable[Any]], unset: Container[str]) -> Predicate:
    if isinstance(constraint, str):
        constraint = Constraint(constraint)
    if isinstance(constraint, Constraint):
        constraint.check_names(values, unset)
    return constraint


def plain(value: Any) -> Any:
    """A number, a string or a list of them, whatever NumPy or path type it came as."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    return value if isinstance(value, int | float) else spell(value)


def _axis(key: str, values: Any) -> list[Any]:
    many = isinstance(values, Iterable) and not isinstance(values, str)
    axis = [plain(value) for value in itertools.islice(values if many else [values], MOST_POINTS + 1)]
    if not axis:
        raise _core.InputError(f"the grid has no value for '{key}'")
    return axis


def expand(
    grid: Mapping[str, Any],
    listed: Sequence[Mapping[str, Any]],
    where: Iterable[str | Predicate],
    fixed: Mapping[str, Any],
) -> list[Point]:
    """Constraints also see the `fixed` values, which a point's own replace."""
    axes = {key: _axis(key, values) for key, values in grid.items()}
    starts = [{key: plain(value) for key, value in point.items()} for point in listed] or [{}]
    if (count := len(starts) * math.prod(map(len, axes.values()))) > MOST_POINTS:
        raise _core.InputError(f"the sweep has {count:,} points or more, but the limit is {MOST_POINTS:,}")
    values = {key: [value] for key, value in fixed.items()} | axes
    for key, value in (item for start in starts for item in start.items()):
        if key in axes:
            raise _core.InputError(f"'{key}' is both in the grid and in a listed point")
        values.setdefault(key, []).append(value)
    unset = {key for start in starts for key in values.keys() - start.keys() - axes.keys() - fixed.keys()}
    constraints = [_checked(constraint, values, unset) for constraint in where]
    candidates = (
        start | dict(zip(axes, chosen, strict=True)) for start in starts for chosen in itertools.product(*axes.values())
    )
    points = [point for point in candidates if all(allows({**fixed, **point}) for allows in constraints)]
    if not points:
        raise _core.InputError(f"the constraints rule out all {count:,} points")
    return points
