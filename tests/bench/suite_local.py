"""Compares geographically weighted PCA with peer_local.py. Every comparison asserts that both results agree."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from types import SimpleNamespace

import geopandas
import numpy as np
import peer_local
from core_library import CoreLibrary
from harness import measure_peak_kilobytes, measure_time, scale_time_limit, settings
from layers import plant_regimes
from results import format_times, print_result, print_speedup
from samples import find_sample_path, get_sample_fields, standardize_columns

core = CoreLibrary("local")


def make_dataset(unit_count, variable_count=10, is_clustered=False, regime_count=5):
    """Returns z-scores and sites about 1 km apart. If `is_clustered`, 90% of sites are in clusters of Zipf sizes."""
    rng = np.random.default_rng([1, unit_count])
    side_length = 1000 * np.sqrt(unit_count)
    sites = rng.random((unit_count, 2)) * side_length
    if is_clustered:
        center_indices = np.minimum(rng.zipf(1.5, unit_count), 50)
        clustered_sites = sites[center_indices] + rng.normal(scale=side_length / 100, size=(unit_count, 2))
        sites = np.where(rng.random((unit_count, 1)) < 0.9, clustered_sites, sites)
    _, values = plant_regimes(sites, regime_count, variable_count)
    return standardize_columns(values), sites


def fit_gwpca(
    z_scores,
    sites,
    kernel="bisquare",
    is_adaptive=True,
    bandwidth=0,
    component_count=0,
    robust=False,
    permutation_count=0,
):
    """Runs core's GWPCA. A `bandwidth` or `component_count` of 0 is automatic.

    The result has a valid `test_statistic` only if `permutation_count` is positive.
    """
    first_eigenvalues = np.empty(len(z_scores))
    test_statistic = np.empty(1)
    kernel_index = list(peer_local.KERNELS).index(kernel)
    options = kernel_index, is_adaptive, float(bandwidth), component_count, robust, permutation_count
    inputs = z_scores, sites, *z_scores.shape, *options, settings.thread_count
    used_bandwidth = core.call_function("run_gwpca", *inputs, first_eigenvalues, test_statistic)
    return SimpleNamespace(
        bandwidth=used_bandwidth, first_eigenvalues=first_eigenvalues, test_statistic=test_statistic[0]
    )


def compare_fit(input_label, dataset, kernel, is_adaptive, bandwidth, min_speedup):
    """Fits `dataset` with core and with the peer, asserts equal first eigenvalues, and prints the speedup."""
    arguments = *dataset, kernel, is_adaptive, bandwidth
    seconds, result = measure_time(lambda: fit_gwpca(*arguments, component_count=3), budget_seconds=1)
    peer_seconds, expected = measure_time(lambda: peer_local.compute_first_eigenvalues(*arguments), budget_seconds=1)
    is_fitted = ~np.isnan(result.first_eigenvalues)
    assert is_fitted.mean() > 0.85
    np.testing.assert_allclose(result.first_eigenvalues[is_fitted], expected[is_fitted], rtol=1e-7)
    bandwidth_label = f"{bandwidth} neighbors" if is_adaptive else f"{bandwidth} m"
    print_speedup(f"GWPCA, {input_label}, {kernel}, {bandwidth_label}: speedup", seconds, peer_seconds, min_speedup)


def benchmark_fit():
    for unit_count in (10_000, 100_000):
        dataset = make_dataset(unit_count)
        compare_fit(f"{unit_count:,} units", dataset, "bisquare", is_adaptive=True, bandwidth=100, min_speedup=5)


def benchmark_kernels():
    for kernel in peer_local.KERNELS:
        for is_adaptive, bandwidth in ((True, 100), (False, 5600)):
            compare_fit("10,000 units", make_dataset(10_000), kernel, is_adaptive, bandwidth, min_speedup=2)


def benchmark_input_shapes():
    datasets = {
        "10,000 x 30": make_dataset(10_000, variable_count=30),
        "10,000 clustered": make_dataset(10_000, is_clustered=True),
    }
    methods = [("bisquare", True, 100), ("bisquare", False, 5600), ("gaussian", True, 100)]
    for input_label, dataset in datasets.items():
        for kernel, is_adaptive, bandwidth in methods:
            compare_fit(input_label, dataset, kernel, is_adaptive, bandwidth, min_speedup=2)
    dataset = make_dataset(10_000, variable_count=3)
    compare_fit("10,000 x 3", dataset, "bisquare", is_adaptive=True, bandwidth=100, min_speedup=2)
    compare_fit("2,000 units", make_dataset(2000), "exponential", is_adaptive=False, bandwidth=20_000, min_speedup=2)


def benchmark_bandwidth_search():
    z_scores, sites = make_dataset(1000)
    neighbor_counts = np.arange(13, 1001)
    seconds, result = measure_time(lambda: fit_gwpca(z_scores, sites, component_count=3), budget_seconds=1)
    peer_seconds, errors = measure_time(
        lambda: peer_local.compute_leave_one_out_errors(z_scores, sites, neighbor_counts)
    )
    three_component_errors = errors[:, 2]
    assert result.bandwidth == neighbor_counts[three_component_errors.argmin()]
    print_speedup("GWPCA, errors of every bandwidth, 1,000 units: speedup", seconds, peer_seconds, min_speedup=25)


def benchmark_stationarity_test():
    """Uses the Dublin layer, or a synthetic dataset of the same size if that is absent."""
    if path := find_sample_path("dublin"):
        input_label = "Dublin"
        layer = geopandas.read_file(path)
        z_scores = standardize_columns(layer[get_sample_fields("dublin")].to_numpy())
        sites = layer.centroid.get_coordinates().to_numpy().copy()
    else:
        input_label = "322 units"
        z_scores, sites = make_dataset(322, variable_count=8)
    seconds, result = measure_time(lambda: fit_gwpca(z_scores, sites, bandwidth=131, permutation_count=99))
    peer_seconds, statistics = measure_time(
        lambda: peer_local.compute_stationarity_statistics(z_scores, sites, neighbor_count=131, permutation_count=99)
    )
    np.testing.assert_allclose(result.test_statistic, statistics[0], rtol=1e-9)
    label = f"GWPCA, stationarity test, {input_label}, 99 permutations: speedup"
    print_speedup(label, seconds, peer_seconds, min_speedup=3)


def benchmark_grid():
    unit_count, variable_count = 550, 30
    bandwidth = 1.0
    left, top, cell_size = -3.0, 2.0, 0.2
    column_count, row_count = 30, 20
    rng = np.random.default_rng(17)
    z_scores = standardize_columns(rng.normal(size=(unit_count, variable_count)))
    sites = rng.normal(size=(unit_count, 2))
    center_xs = (left + cell_size / 2) + np.arange(column_count) * cell_size
    center_ys = (top - cell_size / 2) - np.arange(row_count) * cell_size
    cell_centers = np.stack(np.meshgrid(center_xs, center_ys), axis=-1).reshape(-1, 2)

    eigenvalues = np.empty((len(cell_centers), variable_count))
    grid = left, top, cell_size, column_count, row_count
    inputs = z_scores, sites, unit_count, variable_count, bandwidth, *grid, settings.thread_count
    seconds, _ = measure_time(lambda: core.call_function("run_gwpca_grid", *inputs, eigenvalues))
    peer_seconds, expected = measure_time(
        lambda: peer_local.compute_grid_eigenvalues(z_scores, sites, cell_centers, bandwidth)
    )
    np.testing.assert_allclose(eigenvalues, expected, atol=1e-10)
    print_speedup("GWPCA, grid of 600 cells, 550 units x 30: speedup", seconds, peer_seconds, min_speedup=3)


def measure_default_fit(unit_count, regime_count):
    """Returns the seconds, the selected bandwidth and the megabytes that core adds. Run it in a separate process."""
    dataset = make_dataset(unit_count, regime_count=regime_count)
    fit_dataset = partial(fit_gwpca, *dataset, permutation_count=99)
    kilobytes, (seconds, result) = measure_peak_kilobytes(lambda: measure_time(fit_dataset, budget_seconds=1))
    return seconds, result.bandwidth, kilobytes / 1024


def benchmark_growth():
    dataset = make_dataset(100_000)
    seconds, _ = measure_time(lambda: fit_gwpca(*dataset, bandwidth=100))
    print_result("GWPCA, 100,000 units, 100 neighbors: seconds", seconds, at_most=scale_time_limit(0.3))

    time_limits = {300: scale_time_limit(0.5), 100_000: scale_time_limit(8), 1_000_000: None}
    for regime_count, input_label in ((5, "regimes"), (1, "no structure")):
        seconds_by_unit_count = {}
        for unit_count, time_limit in time_limits.items():
            with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
                seconds, bandwidth, megabytes = pool.submit(measure_default_fit, unit_count, regime_count).result()
            seconds_by_unit_count[unit_count] = seconds
            label = f"GWPCA, {unit_count:,} units, {input_label}, defaults: seconds"
            print_result(label, seconds, at_most=time_limit, detail=f"{bandwidth:.0f} neighbors")
        small_seconds = seconds_by_unit_count[100_000]
        large_seconds = seconds_by_unit_count[1_000_000]
        print_result(
            f"GWPCA, {input_label}: time for 1,000,000 units / 100,000",
            large_seconds / small_seconds,
            at_most=10,
            detail=format_times(large_seconds, small_seconds),
        )
        print_result(f"GWPCA, {input_label}, 1,000,000 units: peak MB", megabytes, at_most=800)


def benchmark_wide_kernels():
    """Measures runs that would take quadratic time without the far-field approximation."""
    dataset = make_dataset(100_000, regime_count=1)
    cases: list[tuple[str, dict]] = [
        ("gaussian", {}),
        ("exponential", {"bandwidth": 100}),
        ("tricube", {"bandwidth": 40_000}),
        ("bisquare", {"robust": True}),
    ]
    for kernel, options in cases:
        fit_dataset = partial(fit_gwpca, *dataset, kernel, permutation_count=99, **options)
        seconds, result = measure_time(fit_dataset, budget_seconds=1)
        label = f"GWPCA, 100,000 units, {kernel}, {options or 'defaults'}: seconds"
        print_result(label, seconds, at_most=scale_time_limit(8), detail=f"{result.bandwidth:.0f} neighbors")


CASES = {
    "fit": benchmark_fit,
    "kernels": benchmark_kernels,
    "shapes": benchmark_input_shapes,
    "curve": benchmark_bandwidth_search,
    "test": benchmark_stationarity_test,
    "grid": benchmark_grid,
    "scale": benchmark_growth,
    "wide": benchmark_wide_kernels,
}
