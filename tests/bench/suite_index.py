"""Compares the composite index and its rank uncertainty with implementations in NumPy and SciPy."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from types import SimpleNamespace

import numpy as np
from core_library import CoreLibrary
from harness import measure_time, settings
from results import format_times, print_result, print_speedup
from scipy.stats import rankdata

VARIABLE_COUNT = 10

core = CoreLibrary("index")


def make_indicators(unit_count, is_skewed=False):
    """Returns one common factor plus noise. If `is_skewed`, they are log-normal and rounded, with outliers and ties."""
    rng = np.random.default_rng(unit_count)
    values = 0.7 * rng.normal(size=(unit_count, 1)) + rng.normal(size=(unit_count, VARIABLE_COUNT))
    return np.round(np.exp(1.5 * values), 1) if is_skewed else values


def compute_index(values, simulation_count=0, use_percentiles=False):
    """Returns core's index, the ranks and, if `simulation_count` is positive, the bounds of the rank intervals."""
    output = np.zeros((4, len(values)))
    options = use_percentiles, simulation_count, settings.thread_count
    core.call_function("compute_index", values, *values.shape, *options, output)
    index, ranks, rank_low, rank_high = output
    return SimpleNamespace(index=index, ranks=ranks, rank_low=rank_low, rank_high=rank_high)


def compute_percentiles(values):
    with ThreadPoolExecutor(settings.thread_count) as pool:
        ranks = np.array(list(pool.map(rankdata, np.ascontiguousarray(values.T))))
    return (100 * (ranks.T - 0.5)) / len(values)


def compute_peer_index(values, use_percentiles=False):
    """Computes the index, with weights from the first principal component, and the other outputs that core computes."""
    scaled = compute_percentiles(values) if use_percentiles else (values - values.mean(0)) / values.std(0, ddof=1)
    correlations = np.corrcoef(scaled, rowvar=False)
    weights = np.linalg.eigh(correlations).eigenvectors[:, -1] ** 2
    index = scaled @ weights
    ranks = rankdata(-index, method="min")
    deciles = np.quantile(index, np.arange(1, 10) / 10)
    classes = np.searchsorted(deciles, index)
    return SimpleNamespace(
        index=index, ranks=ranks, classes=classes, contributions=scaled * weights, scaled=scaled, weights=weights
    )


def compute_peer_uncertainty(values, simulation_count):
    """Returns four rows: the bounds of each unit's rank interval, and its shares of top and bottom decile ranks.

    It stores every simulated rank and ignores ties. Both favor it in the comparison.
    """
    unit_count = len(values)
    baseline = compute_peer_index(values)
    scalings = [
        np.asfortranarray(scaled)
        for scaled in (baseline.scaled, (values - values.min(0)) / np.ptp(values, axis=0), compute_percentiles(values))
    ]
    weight_factors = np.random.default_rng(1).uniform(0.75, 1.25, (simulation_count, VARIABLE_COUNT))
    simulated_weights = baseline.weights * weight_factors
    simulated_ranks = np.empty((simulation_count, unit_count), np.int32)
    descending_ranks = np.arange(unit_count, 0, -1, dtype=np.int32)
    tail_count = (simulation_count + 19) // 20
    block_size = 256

    def simulate_ranks(simulation):
        index = scalings[simulation % 3] @ simulated_weights[simulation]
        simulated_ranks[simulation, np.argsort(index)] = descending_ranks

    def summarize_block(first_unit):
        ranks = np.ascontiguousarray(simulated_ranks[:, first_unit : first_unit + block_size].T)
        ranks.sort()
        rank_low = ranks[:, tail_count - 1].copy()
        rank_high = ranks[:, -tail_count].copy()
        top_share = (ranks <= unit_count / 10).mean(1)
        bottom_share = (ranks > unit_count * 0.9).mean(1)
        return rank_low, rank_high, top_share, bottom_share

    with ThreadPoolExecutor(settings.thread_count) as pool:
        list(pool.map(simulate_ranks, range(simulation_count)))
        return np.hstack(list(pool.map(summarize_block, range(0, unit_count, block_size))))


def benchmark_index():
    cases = [("z-scores", False, False), ("percentiles, skewed and tied", True, True)]
    for input_label, is_skewed, use_percentiles in cases:
        values = make_indicators(100_000, is_skewed)
        seconds, result = measure_time(partial(compute_index, values, use_percentiles=use_percentiles))
        peer_seconds, expected = measure_time(partial(compute_peer_index, values, use_percentiles))
        assert np.allclose(result.index, expected.index, atol=1e-9)
        label = f"index of 100,000 x 10, {input_label}"
        print_result(f"{label}: seconds", seconds, at_most=0.1)
        print_speedup(f"{label}: speedup over NumPy", seconds, peer_seconds, min_speedup=2)


def benchmark_uncertainty():
    for input_label, is_skewed in (("normal", False), ("skewed and tied", True)):
        values = make_indicators(100_000, is_skewed)
        seconds, result = measure_time(partial(compute_index, values, 999), max_repeats=2)
        peer_seconds, expected = measure_time(partial(compute_peer_uncertainty, values, 999), max_repeats=2)
        # The two implementations draw different weights, so their intervals agree only on average.
        mean_width = np.mean(result.rank_high - result.rank_low)
        expected_low, expected_high, _, _ = expected
        expected_mean_width = np.mean(expected_high - expected_low)
        assert abs(mean_width / expected_mean_width - 1) < 0.05
        label = f"999 simulations of 100,000 x 10, {input_label}"
        print_result(f"{label}: seconds", seconds, at_most=3)
        print_speedup(f"{label}: speedup over NumPy", seconds, peer_seconds, min_speedup=2)


def benchmark_growth():
    small_values = make_indicators(100_000)
    large_values = make_indicators(1_000_000)
    for simulation_count in (0, 999):
        small_seconds, _ = measure_time(partial(compute_index, small_values, simulation_count), max_repeats=2)
        large_seconds, _ = measure_time(partial(compute_index, large_values, simulation_count), max_repeats=2)
        print_result(
            f"{simulation_count} simulations: time for 1,000,000 units / 100,000",
            round(large_seconds / small_seconds, 1),
            at_most=15,
            detail=format_times(large_seconds, small_seconds),
        )


def benchmark_model_round_trip():
    for unit_count, use_percentiles in ((1_000_000, False), (100_000, True)):
        values = make_indicators(unit_count)
        arguments = values, *values.shape, use_percentiles, settings.thread_count
        seconds, byte_count = measure_time(partial(core.call_function, "round_trip_model", *arguments), max_repeats=2)
        scaling = "percentile" if use_percentiles else "z-score"
        label = f"fit, save, read and apply a {scaling} model of {unit_count:,}: seconds"
        print_result(label, seconds, detail=f"{byte_count / 1e6:.0f} MB")


CASES = {
    "build": benchmark_index,
    "uncertainty": benchmark_uncertainty,
    "million": benchmark_growth,
    "model": benchmark_model_round_trip,
}
