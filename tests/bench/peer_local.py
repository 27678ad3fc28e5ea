"""An optimized GWPCA in NumPy and SciPy, with k-d trees, matrix products and batched LAPACK calls on several threads.

In every function, `z_scores` has one row for each unit, and `sites` has the coordinates of the units.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from harness import settings
from scipy import sparse
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

# Each kernel is a function of u2 = (distance / radius)². The order is that of the C++ enum Kernel.
KERNELS = {
    "bisquare": lambda u2: np.square(np.maximum(1 - u2, 0)),
    "gaussian": lambda u2: np.exp(np.maximum(-0.5 * u2, -300)),
    "exponential": lambda u2: np.exp(np.maximum(-np.sqrt(u2), -300)),
    "tricube": lambda u2: (base := np.maximum(1 - u2 * np.sqrt(u2), 0)) * base * base,
    "boxcar": lambda u2: (u2 <= 1).astype(float),
}


def map_blocks(function, item_count, block_size):
    """Calls `function` in parallel on slices of `block_size` that cover range(`item_count`); returns the results."""
    blocks = [slice(start, min(start + block_size, item_count)) for start in range(0, item_count, block_size)]
    with threadpool_limits(1), ThreadPoolExecutor(settings.thread_count) as pool:
        return list(pool.map(function, blocks))


def compute_moment_terms(z_scores):
    """Returns, for each row z of `z_scores`, the concatenation of 1, z and the lower triangle of z z'."""
    rows, columns = np.tril_indices(z_scores.shape[1])
    terms = np.column_stack([np.ones(len(z_scores)), z_scores, z_scores[:, rows] * z_scores[:, columns]])
    return np.ascontiguousarray(terms)


def compute_moments(term_sums, variable_count):
    """Returns the means and the lower triangles of the covariances, from weighted sums of compute_moment_terms()."""
    term_means = term_sums / term_sums[:, :1]
    means = term_means[:, 1 : variable_count + 1]
    rows, columns = np.tril_indices(variable_count)
    covariances = np.zeros((len(term_means), variable_count, variable_count))
    covariances[:, rows, columns] = term_means[:, variable_count + 1 :] - means[:, rows] * means[:, columns]
    return means, covariances


def compute_first_eigenvalues(z_scores, sites, kernel, is_adaptive, bandwidth):
    """Returns the largest local eigenvalue of each unit. If `is_adaptive`, `bandwidth` is a neighbor count.

    Like core, it computes all eigenvectors. Unlike core, it does not compute the leave-one-out errors.
    """
    unit_count, variable_count = z_scores.shape
    compute_weights = KERNELS[kernel]
    has_infinite_support = kernel in ("gaussian", "exponential")
    spatial_order = cKDTree(sites, balanced_tree=False).indices
    z_scores, sites = z_scores[spatial_order], sites[spatial_order]
    tree = cKDTree(sites, balanced_tree=False)
    terms = compute_moment_terms(z_scores) if has_infinite_support or not is_adaptive else None

    def compute_dense_covariances(block):
        radii = tree.query(sites[block], [bandwidth])[0] if is_adaptive else bandwidth
        weights = compute_weights(cdist(sites[block], sites, "sqeuclidean") * (1 / radii**2))
        return compute_moments(weights @ terms, variable_count)[1]

    def compute_fixed_radius_covariances(block):
        block_sites = sites[block]
        pairs = cKDTree(block_sites).sparse_distance_matrix(tree, bandwidth, output_type="ndarray")
        pair_weights = compute_weights(np.square(pairs["v"] / bandwidth))
        weights = sparse.coo_array((pair_weights, (pairs["i"], pairs["j"])), (len(block_sites), unit_count))
        return compute_moments(weights @ terms, variable_count)[1]

    def compute_nearest_neighbor_covariances(block):
        distances, neighbors = tree.query(sites[block], bandwidth)
        weights = compute_weights(np.square(distances / distances[:, -1:]))
        weights /= weights.sum(axis=1, keepdims=True)
        values = z_scores.take(neighbors, axis=0)
        means = weights[:, None, :] @ values
        return (values * weights[:, :, None]).transpose(0, 2, 1) @ values - means.transpose(0, 2, 1) * means

    def compute_block_eigenvalues(block):
        if has_infinite_support:
            covariances = compute_dense_covariances(block)
        elif is_adaptive:
            covariances = compute_nearest_neighbor_covariances(block)
        else:
            covariances = compute_fixed_radius_covariances(block)
        return np.linalg.eigh(covariances).eigenvalues[:, -1]

    block_size = 32 if has_infinite_support else 256
    first_eigenvalues = np.empty(unit_count)
    first_eigenvalues[spatial_order] = np.concatenate(map_blocks(compute_block_eigenvalues, unit_count, block_size))
    return first_eigenvalues


def compute_leave_one_out_errors(z_scores, sites, neighbor_counts):
    """Returns the leave-one-out errors of the adaptive bisquare kernel.

    The result has a row for each of the ascending `neighbor_counts`, and a column for 1 to m - 1 components, where m is
    the number of variables.
    """
    variable_count = z_scores.shape[1]
    terms = compute_moment_terms(z_scores)
    squared_distances = cdist(sites, sites, "sqeuclidean")
    sorted_squared_distances = np.sort(squared_distances, axis=1)
    np.fill_diagonal(squared_distances, np.inf)

    def sum_block_errors(block):
        error_sums = 0
        for unit in range(block.start, block.stop):
            neighbors = np.argsort(squared_distances[unit])[: neighbor_counts[-1] - 1]
            neighbor_terms = terms[neighbors]
            d2 = squared_distances[unit, neighbors, None]
            r2 = sorted_squared_distances[unit, neighbor_counts - 1, None]
            # The bisquare weight is the polynomial 1 - 2 d2 / r2 + (d2 / r2)², so three prefix sums over the neighbors
            # give the weighted sums for every neighbor count.
            constant_sums, d2_sums, d4_sums = (
                np.cumsum(neighbor_terms * power, axis=0)[neighbor_counts - 2] for power in (1, d2, d2 * d2)
            )
            term_sums = constant_sums - 2 / r2 * d2_sums + d4_sums / r2**2
            means, covariances = compute_moments(term_sums, variable_count)
            deviations = z_scores[unit] - means
            scores = (deviations[:, None, :] @ np.linalg.eigh(covariances).eigenvectors)[:, 0]
            # The eigenvalues ascend, so the prefix sums are those of the discarded components.
            error_sums += np.cumsum(scores**2, axis=1)[:, -2::-1]
        return error_sums

    return sum(map_blocks(sum_block_errors, len(z_scores), 20))


def compute_stationarity_statistics(z_scores, sites, neighbor_count, permutation_count):
    """Returns the observed statistic of the stationarity test, followed by that of each permutation."""
    squared_distances = cdist(sites, sites, "sqeuclidean")
    squared_radii = np.partition(squared_distances, neighbor_count - 1, axis=1)[:, neighbor_count - 1, None]
    weights = KERNELS["bisquare"](squared_distances / squared_radii)
    terms = compute_moment_terms(z_scores)

    def compute_statistic(block):
        seed = block.start
        order = np.random.default_rng(seed).permutation(len(z_scores)) if seed > 0 else slice(None)
        _, covariances = compute_moments(weights @ terms[order], z_scores.shape[1])
        first_eigenvalues = np.linalg.eigvalsh(covariances)[:, -1]
        return first_eigenvalues.std(ddof=1)

    return map_blocks(compute_statistic, permutation_count + 1, 1)


def compute_grid_eigenvalues(z_scores, sites, cell_centers, bandwidth):
    """Returns the descending eigenvalues of the local correlation at each of `cell_centers`, for a Gaussian kernel."""
    terms = compute_moment_terms(z_scores)

    def compute_block_eigenvalues(block):
        weights = KERNELS["gaussian"](cdist(cell_centers[block], sites, "sqeuclidean") / bandwidth**2)
        _, covariances = compute_moments(weights @ terms, z_scores.shape[1])
        scales = np.diagonal(covariances, axis1=1, axis2=2) ** -0.5
        correlations = covariances * scales[:, :, None] * scales[:, None, :]
        return np.linalg.eigh(correlations).eigenvalues[:, ::-1]

    return np.concatenate(map_blocks(compute_block_eigenvalues, len(cell_centers), 100))
