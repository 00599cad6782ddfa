"""Fits config values to recorded cycles, by damped Gauss-Newton steps on a robust loss."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from recordings import CalibrationError, Recording, Simulator

Vector = NDArray[np.float64]

PROBE = 0.08  # relative change of a value, to see what it does; large, since cycles are not smooth in it
LONGEST_STEP = 0.5
NOISE = 0.015  # errors below this count as their square, and larger ones as their size
INERTIA = 0.003  # keeps a value that the recordings say little about where it was


class Fit:
    """Works on the logarithms of the values, so each stays positive and all have one scale."""

    def __init__(self, simulator: Simulator, recordings: Sequence[Recording], start: Mapping[str, float]) -> None:
        self._simulator = simulator
        self._recordings = recordings
        self._keys = list(start)
        self._position: Vector = np.log(np.array(list(start.values())))
        # Small families weigh more for each case, since every family has to be right.
        sizes = Counter(recording.family for recording in recordings)
        weights = np.array([sizes[recording.family] ** -0.5 for recording in recordings])
        self._weights: Vector = weights / weights.sum()
        self._everything = np.ones(len(recordings), dtype=bool)
        self._affected = dict.fromkeys(self._keys, self._everything)
        self.errors = self._measure(self._position, self._everything)

    @property
    def values(self) -> dict[str, float]:
        return self._values_at(self._position)

    def _values_at(self, position: Vector) -> dict[str, float]:
        return {key: float(f"{value:.4g}") for key, value in zip(self._keys, np.exp(position), strict=True)}

    def _measure(self, position: Vector, chosen: NDArray[np.bool_]) -> Vector:
        recordings = [recording for recording, wanted in zip(self._recordings, chosen, strict=True) if wanted]
        return np.array(self._simulator.errors(recordings, self._values_at(position)))

    def _loss(self, errors: Vector) -> float:
        return float(self._weights @ np.hypot(errors, NOISE))

    def _slopes(self, index: int) -> Vector:
        """Probes downwards, since many values are shares with an upper limit."""
        key = self._keys[index]
        affected = self._affected[key]
        position = self._position.copy()
        position[index] -= PROBE
        slopes = np.zeros(len(self._recordings))
        slopes[affected] = (self.errors[affected] - self._measure(position, affected)) / PROBE
        self._affected[key] = slopes != 0  # a recording that a value never touches need not run again
        return slopes

    def _best_step(self, slopes: Vector, inertia: float) -> Vector:
        step = np.zeros(len(self._keys))
        for _ in range(30):
            weighted = slopes.T * (self._weights / np.hypot(self.errors + slopes @ step, NOISE))
            step = np.linalg.solve(weighted @ slopes + inertia * np.eye(len(step)), -weighted @ self.errors)
        return np.asarray(np.clip(step, -LONGEST_STEP, LONGEST_STEP))

    def improve(self) -> bool:
        """Takes one step; returns whether it found a better place."""
        slopes = np.column_stack([self._slopes(index) for index in range(len(self._keys))])
        for inertia in (INERTIA, 10 * INERTIA, 100 * INERTIA):
            position = self._position + self._best_step(slopes, inertia)
            try:
                errors = self._measure(position, self._everything)
            except CalibrationError:  # the step left a value's range
                continue
            if self._loss(errors) < self._loss(self.errors):
                self._position, self.errors = position, errors
                return True
        return False

    def run(self, rounds: int, tell: Callable[[str], None]) -> None:
        tell(f"mean error {np.abs(self.errors).mean():.2%} at the start")
        for count in range(1, rounds + 1):
            if not self.improve():
                return
            tell(f"mean error {np.abs(self.errors).mean():.2%} after round {count}")
