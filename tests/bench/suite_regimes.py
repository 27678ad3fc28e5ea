"""Compares SA-PCA's search with the paper's simulated annealing, and measures its time and memory as layers grow."""

from functools import partial
from typing import NamedTuple

import numpy as np
from harness import measure_peak_kilobytes, measure_time, scale_time_limit
from regime_problems import load_sample_problem, make_planted_problem
from regimes import core, fit_sapca
from results import format_times, print_result, print_speedup
from sklearn.metrics import adjusted_rand_score


class ReferenceCase(NamedTuple):
    group_count: int
    component_count: int
    max_median_energy: float


REFERENCE_CASES = {
    "guerry": ReferenceCase(3, 2, 4.82),
    "georgia": ReferenceCase(4, 2, -53.25),
    "dublin": ReferenceCase(4, 3, -146.2),
    "us_counties": ReferenceCase(5, 3, -270),
}
# These are the true counts of make_planted_problem() with its defaults.
PLANTED_OPTIONS = dict(group_count=5, component_count=2)


def measure_reference_runs(sample_name, seed_count, **options):
    """Fits the layer `sample_name` with seeds 1 to `seed_count`, and returns the arrays of seconds and energies."""
    case = REFERENCE_CASES[sample_name]
    options |= dict(group_count=case.group_count, component_count=case.component_count, spatial_weight=0.2, min_size=10)
    problem = load_sample_problem(sample_name)
    durations, energies = [], []
    for seed in range(1, seed_count + 1):
        seconds, result = measure_time(partial(fit_sapca, *problem, seed=seed, **options), max_repeats=1)
        durations.append(seconds)
        energies.append(result.energy)
    return np.array(durations), np.array(energies)


def measure_planted_fit(problem, **options):
    """Returns the seconds, the labels and the peak megabytes of a fit, which include core's copy of `problem`."""
    fit_problem = partial(fit_sapca, *problem, **PLANTED_OPTIONS, **options)
    kilobytes, (seconds, result) = measure_peak_kilobytes(lambda: measure_time(fit_problem, max_repeats=3))
    return seconds, result.labels, kilobytes / 1024


def benchmark_energy():
    for sample_name, case in REFERENCE_CASES.items():
        if load_sample_problem(sample_name) is None:
            continue
        durations, energies = measure_reference_runs(sample_name, seed_count=5)
        label = f"{sample_name}: median energy of 5 seeds"
        detail = f"{np.median(durations):.2g} s per run"
        print_result(label, np.median(energies), at_most=case.max_median_energy, detail=detail)


def benchmark_annealing_on_counties():
    if load_sample_problem("us_counties") is None:
        return
    annealing_durations, annealing_energies = measure_reference_runs("us_counties", seed_count=10, use_annealing=True)
    best_annealing_energy = annealing_energies.min()
    label = "us_counties: median energy of 10 annealing runs"
    print_result(label, np.median(annealing_energies), detail=f"best {best_annealing_energy:.5g}")

    durations, _ = measure_reference_runs("us_counties", seed_count=5)
    label = "us_counties: speedup of the default search over one annealing run"
    print_speedup(label, np.median(durations), np.median(annealing_durations), min_speedup=1)

    # This effort gives the shortest possible search, with one start and no offspring.
    durations, energies = measure_reference_runs("us_counties", seed_count=10, effort=0.001)
    print_result("us_counties: worst energy of 10 shortest searches", energies.max(), at_most=best_annealing_energy)
    label = "us_counties: speedup in reaching the best of 10 annealing runs"
    print_speedup(label, np.median(durations), annealing_durations.sum(), min_speedup=300)


def benchmark_annealing_on_planted_regimes():
    """This case is slow, because the annealing takes about a minute."""
    true_labels, problem = make_planted_problem(100_000)
    fit_problem = partial(fit_sapca, *problem, **PLANTED_OPTIONS)
    seconds, result = measure_time(fit_problem)
    annealing_seconds, annealing_result = measure_time(partial(fit_problem, use_annealing=True), max_repeats=1)
    label = "100,000 planted: speedup of the default search over annealing"
    print_speedup(label, seconds, annealing_seconds, min_speedup=50)
    detail = f"annealing's adjusted Rand index is {adjusted_rand_score(true_labels, annealing_result.labels):.2f}"
    print_result("100,000 planted: energy", result.energy, at_most=annealing_result.energy, detail=detail)


def benchmark_automatic_options():
    for unit_count, time_limit in ((300, 0.6), (100_000, 8)):
        _, problem = make_planted_problem(unit_count)
        seconds, _ = measure_time(partial(fit_sapca, *problem, validate=True))
        label = f"{unit_count:,} planted: seconds with all options automatic"
        print_result(label, seconds, at_most=scale_time_limit(time_limit))


def benchmark_growth():
    for input_label, regime_count in (("planted", 5), ("one regime", 1)):
        has_regimes = regime_count > 1
        validated_durations = []
        for unit_count in (100_000, 1_000_000):
            true_labels, problem = make_planted_problem(unit_count, regime_count=regime_count)
            label = f"{unit_count:,} {input_label}"
            has_time_limit = has_regimes and unit_count == 100_000

            seconds, labels, _ = measure_planted_fit(problem)
            time_limit = scale_time_limit(0.6) if has_time_limit else None
            print_result(f"{label}: seconds of search", seconds, at_most=time_limit)
            if has_regimes:
                print_result(f"{label}: adjusted Rand index", adjusted_rand_score(true_labels, labels), at_least=0.98)

            seconds, _, megabytes = measure_planted_fit(problem, validate=True)
            time_limit = scale_time_limit(1.2) if has_time_limit else None
            print_result(f"{label}: seconds with validation", seconds, at_most=time_limit)
            validated_durations.append(seconds)
        small_seconds, large_seconds = validated_durations
        print_result(
            f"{input_label}, with validation: time for 1,000,000 units / 100,000",
            large_seconds / small_seconds,
            at_most=10,
            detail=format_times(large_seconds, small_seconds),
        )
        print_result(f"1,000,000 {input_label}: peak MB", megabytes, at_most=800)


def compare_min_cut_solvers(label, problem, **options):
    """Records the minimum cuts of one search of `problem`, and solves them again with core and with Boost.Graph."""
    fit_problem = partial(fit_sapca, *problem, thread_count=1, **options)
    search_seconds, _ = measure_time(fit_problem, max_repeats=2)
    core.call_function("start_recording_cuts")
    fit_problem()
    cut_count = int(core.call_function("stop_recording_cuts"))

    def measure_call(function_name, *arguments):
        seconds, _ = measure_time(partial(core.call_function, function_name, *arguments), max_repeats=3)
        return seconds

    cut_values, boost_cut_values = np.empty(cut_count), np.empty(cut_count)
    seconds = measure_call("solve_cuts")
    core.call_function("compute_cut_values", cut_values)
    boost_build_seconds = measure_call("build_boost_graphs")
    boost_solve_seconds = measure_call("solve_cuts_with_boost", boost_cut_values)
    boost_seconds = boost_build_seconds + boost_solve_seconds

    differences = np.abs(cut_values - boost_cut_values) / np.maximum(boost_cut_values, 1)
    detail = f"{cut_count:,} cuts"
    print_result(f"{label}: relative difference in cut value", differences.max(), at_most=1e-9, detail=detail)
    # Core's time always includes building its graph.
    print_speedup(f"{label}: speedup over Boost.Graph", seconds, boost_seconds, min_speedup=2)
    print_speedup(f"{label}: speedup over Boost.Graph on prebuilt graphs", seconds, boost_solve_seconds, min_speedup=1)
    boost_search_seconds = search_seconds - seconds + boost_seconds
    detail = format_times(boost_search_seconds, search_seconds)
    print_result(f"{label}: estimated slowdown with Boost.Graph", boost_search_seconds / search_seconds, detail=detail)


def benchmark_min_cut():
    for sample_name in ("georgia", "us_counties"):
        problem = load_sample_problem(sample_name)
        if problem is None:
            continue
        case = REFERENCE_CASES[sample_name]
        options = dict(group_count=case.group_count, component_count=case.component_count)
        compare_min_cut_solvers(sample_name, problem, **options)
    for label, regime_count in (("50,000 planted", 5), ("50,000 one regime", 1)):
        _, problem = make_planted_problem(50_000, regime_count=regime_count)
        compare_min_cut_solvers(label, problem, **PLANTED_OPTIONS)


CASES = {
    "energy": benchmark_energy,
    "counties": benchmark_annealing_on_counties,
    "annealing": benchmark_annealing_on_planted_regimes,
    "automatic": benchmark_automatic_options,
    "scale": benchmark_growth,
    "min_cut": benchmark_min_cut,
}
