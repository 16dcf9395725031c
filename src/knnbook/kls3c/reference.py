"""The paper's own solver, kept plain: the fast ones are tested against it."""

import numpy as np


def project(v: np.ndarray) -> np.ndarray:
    """The nearest point of the simplex, (v − θ)₊, with θ found by Newton's method.

    Σ(v − θ)₊ − 1 is convex and piecewise linear, so from the left Newton's method ends on the root.
    """
    theta = (v.sum() - 1) / len(v)
    for _ in v:
        above = v[v > theta]
        step = ((above - theta).sum() - 1) / len(above)
        if step <= 0:
            break
        theta += step
    return np.maximum(v - theta, 0)


def code(
    x: np.ndarray, neighbours: np.ndarray, lam: float, steps: int = 1000, squared: bool = True
) -> np.ndarray:
    """Minimise ‖Σ a_j·x_j − x‖² + lam·Σ a_j·‖x_j − x‖² by accelerated projected gradient."""
    distances = np.linalg.norm(neighbours - x, axis=1) ** (2 if squared else 1)
    lipschitz = 2 * np.linalg.norm(neighbours, 2) ** 2 or 1.0
    a = ahead = np.full(len(neighbours), 1 / len(neighbours))
    c = 1.0
    for _ in range(steps):
        gradient = 2 * neighbours @ (ahead @ neighbours - x) + lam * distances
        previous, a = a, project(ahead - gradient / lipschitz)
        previous_c, c = c, (1 + np.sqrt(1 + 4 * c * c)) / 2
        ahead = a + (previous_c - 1) / c * (a - previous)
    return a
