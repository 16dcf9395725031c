"""For each studied page: from a reading and a seed to the evidence for its claims."""

from collections.abc import Sequence

from knnbook.aaknn import evidence, experiments
from knnbook.aaknn.protocol import GRID, STABLE
from knnbook.core.choices import Reading
from knnbook.core.studied import Measure, Measured, studied
from knnbook.datasets.tables import in_book

SETS = ("seeds", "fertility", "blood", "balance", "australian", "haberman")
LANDMARKS = (10, 20, 40, 60)

SPLITTING = ("scaling", "scaled_on", "sampling")
FILTERING = (*SPLITTING, "n_neighbors", "centres_per_root", "least_ball", "balls")
VOTING = (*FILTERING, "kernel_width", "voters", "ties", "empty")


@studied(*VOTING, "rmse_of", "curves")
def fig03(
    measure: Measure,
    reading: Reading,
    *,
    seed: int,
    datasets: Sequence[str] = SETS,
    lambdas: Sequence[float] = GRID,
    splits: int = 10,
    test_rows: int = 300,
) -> Measured:
    settings = reading | {"splits": splits, "test_rows": test_rows, "seed": seed}
    grid = measure(experiments.lambda_grid, datasets, lambdas=lambdas, **settings)
    return Measured(evidence.lambdas(in_book(grid)), [grid], settings)


@studied(*VOTING, "lambda_draw", "cmknn_weights", rounds=1)  # CM-KNN is too slow for more
def fig04(
    measure: Measure,
    reading: Reading,
    *,
    seed: int,
    datasets: Sequence[str] = SETS,
    landmarks: Sequence[int] = LANDMARKS,
    lambda1_range: Sequence[float] = STABLE[0],
    lambda2_range: Sequence[float] = STABLE[1],
    splits: int = 10,
    test_rows: int = 500,
) -> Measured:
    settings = reading | {"ranges": [lambda1_range, lambda2_range], "splits": splits, "seed": seed}
    cmknn = measure(experiments.cmknn_scores, datasets, test_rows=test_rows, **settings)
    del settings["cmknn_weights"]
    scores = measure(
        experiments.scores, datasets, landmarks=landmarks, test_rows=test_rows, **settings
    )
    return Measured(evidence.accuracy(in_book(scores), in_book(cmknn)), [scores], settings)


@studied(*FILTERING)
def fig05(
    measure: Measure,
    reading: Reading,
    *,
    seed: int,
    datasets: Sequence[str] = SETS,
    splits: int = 4,
) -> Measured:
    settings = reading | {"splits": splits, "seed": seed}
    used = measure(experiments.rows_used, datasets, **settings)
    return Measured(evidence.savings(in_book(used)), [used], settings)


@studied(*VOTING, "lambda_draw", "roc_of")
def fig06(
    measure: Measure,
    reading: Reading,
    *,
    seed: int,
    datasets: Sequence[str] = SETS,
    landmarks: Sequence[int] = LANDMARKS,
    lambda1_range: Sequence[float] = STABLE[0],
    lambda2_range: Sequence[float] = STABLE[1],
    splits: int = 10,
    test_rows: int = 500,
) -> Measured:
    settings = reading | {"ranges": [lambda1_range, lambda2_range], "splits": splits, "seed": seed}
    del settings["roc_of"]
    scores = measure(
        experiments.scores, datasets, landmarks=landmarks, test_rows=test_rows, **settings
    )
    return Measured(evidence.areas(in_book(scores), reading["roc_of"]), [scores], settings)


@studied(*FILTERING, "cmknn_solves")
def cost(
    measure: Measure,
    reading: Reading,
    *,
    seed: int,
    datasets: Sequence[str] = SETS,
    steps: int = 10,
    splits: int = 4,
) -> Measured:
    settings = reading | {"seed": seed}
    del settings["cmknn_solves"]
    used = measure(experiments.rows_used, datasets, splits=splits, **settings)
    found = evidence.costs(in_book(used), steps, reading["cmknn_solves"])
    return Measured(found, [used], settings)


@studied("scaling", "kernel_width", "lambda_draw")
def further_claims(
    measure: Measure,
    reading: Reading,
    *,
    seed: int,
    datasets: Sequence[str] = SETS,
    queries: int = 3,
    rows: int = 30,
) -> Measured:
    settings = reading | {"rows": rows, "seed": seed}
    pairs = measure(experiments.against_algorithm_1, datasets, queries=queries, **settings)
    return Measured(evidence.convergence(in_book(pairs)), [pairs], settings)
