"""Measures whether SA-PCA gives one answer on real layers: for other seeds, and after rows are deleted."""

import itertools

import numpy as np
from regime_problems import load_sample_problem, select_units
from regimes import fit_sapca
from results import print_result
from samples import get_sample_fields
from sklearn.metrics import adjusted_rand_score

SAMPLE_NAMES = ("guerry", "georgia", "rome", "dublin", "us_counties", "italy")
SEED_COUNT = 10
DELETION_COUNT = 5
# Each case has a layer, a group count, and the lowest known energy with CONVERGENCE_OPTIONS.
CONVERGENCE_CASES = (
    ("italy", 2, 4613.7),
    ("italy", 3, 2980.3),
    ("italy", 4, 2073.6),
    ("italy", 5, 1438.1),
    ("us_counties", 3, 1250.4),
    ("us_counties", 5, 470.2),
)
CONVERGENCE_OPTIONS = dict(component_count=2, spatial_weight=0.25, min_size=50)


def benchmark_convergence():
    for sample_name, group_count, best_energy in CONVERGENCE_CASES:
        field_names = tuple(name for name in get_sample_fields(sample_name) if name != "reg_surtax")
        problem = load_sample_problem(sample_name, field_names)
        if problem is None:
            continue
        options = dict(group_count=group_count, **CONVERGENCE_OPTIONS)
        energies = [fit_sapca(*problem, seed=seed, **options).energy for seed in range(1, SEED_COUNT + 1)]
        excesses = np.array(energies) - best_energy
        label = f"{sample_name}, {group_count} regimes: seeds within 5 of the best energy"
        detail = f"excess {excesses.min():.1f} to {excesses.max():.1f}"
        print_result(label, (excesses <= 5).sum(), at_least=SEED_COUNT - 1, detail=detail)


def print_seed_agreement(label, problem):
    fits = [fit_sapca(*problem, seed=seed) for seed in range(1, SEED_COUNT + 1)]
    answers = sorted({f"{fit.verdict}, {fit.group_count:.0f}" for fit in fits})
    print_result(f"{label}: distinct answers of {SEED_COUNT} seeds", len(answers), at_most=1, detail="; ".join(answers))
    indices = [adjusted_rand_score(first.labels, second.labels) for first, second in itertools.combinations(fits, 2)]
    print_result(f"{label}: adjusted Rand index between seeds", np.mean(indices), at_least=0.9)


def print_deletion_agreement(label, problem):
    expected = fit_sapca(*problem)
    rng = np.random.default_rng(1)
    indices, answers = [], []
    for _ in range(DELETION_COUNT):
        units = np.flatnonzero(rng.random(len(expected.labels)) >= 0.05)
        fit = fit_sapca(*select_units(problem, units))
        indices.append(adjusted_rand_score(expected.labels[units], fit.labels))
        answers.append(f"{fit.group_count:.0f}")
    detail = (
        f"{expected.verdict}, {expected.group_count:.0f}, stability {expected.stability:.2f}; then {' '.join(answers)}"
    )
    print_result(f"{label}: adjusted Rand index without 5% of the rows", np.mean(indices), at_least=0.7, detail=detail)


def iterate_problems(subset_count):
    """Yields a label and a problem for all fields of each layer, and for `subset_count` random subsets of them."""
    for sample_name in SAMPLE_NAMES:
        if load_sample_problem(sample_name) is None:
            continue
        field_names = get_sample_fields(sample_name)
        yield sample_name, load_sample_problem(sample_name)
        rng = np.random.default_rng(list(sample_name.encode()))
        for number in range(1, subset_count + 1):
            subset = tuple(rng.choice(field_names, rng.integers(4, len(field_names)), replace=False))
            yield f"{sample_name}, subset {number}", load_sample_problem(sample_name, subset)


def benchmark_seeds():
    for label, problem in iterate_problems(subset_count=1):
        print_seed_agreement(label, problem)


def benchmark_deletions():
    for label, problem in iterate_problems(subset_count=4):
        print_deletion_agreement(label, problem)


CASES = {"convergence": benchmark_convergence, "seeds": benchmark_seeds, "deletions": benchmark_deletions}
