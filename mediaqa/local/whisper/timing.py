"""When each token was said, read from where the decoder listened as it wrote it."""

import numpy as np
from numpy.typing import NDArray

_FILTER_STEPS = 7


def first_steps(scores: NDArray[np.float32], tokens: slice) -> list[int]:
    """The step at which each of `tokens` starts, from attention scores by head, token and step."""
    attention = np.exp(scores - scores.max(2, keepdims=True))
    attention /= attention.sum(2, keepdims=True)
    attention -= attention.mean(1, keepdims=True)
    attention /= attention.std(1, keepdims=True) + 1e-12
    return _cheapest_path(-_median_filtered(attention[:, tokens]).mean(0, dtype=np.float64))


def _median_filtered(values: NDArray[np.float32]) -> NDArray[np.float32]:
    """Along the last axis. Sorting whole shifted copies is far quicker than sorting each window."""
    reach, steps = _FILTER_STEPS // 2, values.shape[2]
    padded = np.pad(values, ((0, 0), (0, 0), (reach, reach)), mode="reflect")
    shifted = [padded[:, :, shift : shift + steps] for shift in range(_FILTER_STEPS)]
    for _ in range(reach + 1):
        highest, lower = shifted[0], []
        for other in shifted[1:]:
            lower.append(np.minimum(highest, other))
            highest = np.maximum(highest, other)
        shifted = lower
    return highest


def _cheapest_path(costs: NDArray[np.float64]) -> list[int]:
    """Dynamic time warping from corner to corner: the column at which each row is entered."""
    totals, entries = np.cumsum(costs, axis=1), []
    best = totals[0]
    for cost, total in zip(costs[1:], totals[1:], strict=True):
        diagonal = np.concatenate([[np.inf], best[:-1]])
        entering = np.minimum(best, diagonal) + cost - total
        entries.append((entering, diagonal < best))
        best = total + np.minimum.accumulate(entering)
    column, firsts = costs.shape[1] - 1, []
    for entering, diagonally in reversed(entries):
        firsts.append(int(entering[: column + 1].argmin()))
        column = firsts[-1] - int(diagonally[firsts[-1]])
    return [0, *reversed(firsts)]
