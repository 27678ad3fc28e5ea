"""Generates synthetic polygon layers of any size with planted regimes. Run it as a script to write one."""

import argparse
import functools

import geopandas
import numpy as np
import shapely
from harness import get_layer_cache_directory
from scipy.spatial import Delaunay, KDTree


@functools.cache
def make_voronoi_mosaic(unit_count, seed=1):
    """Returns `unit_count` random sites about 1 km apart in EPSG:3035, in no spatial order, and their Voronoi cells."""
    side_length = 1000 * np.sqrt(unit_count)
    extent = shapely.box(4e6, 2.5e6, 4e6 + side_length, 2.5e6 + side_length)
    rng = np.random.default_rng([seed, unit_count])
    sites = rng.random((unit_count, 2)) * side_length + extent.bounds[:2]
    diagram = shapely.voronoi_polygons(shapely.multipoints(sites), extend_to=extent, ordered=True)
    cells = shapely.get_parts(diagram)
    shapely.prepare(extent)
    crosses_extent = ~shapely.contains(extent, cells)
    cells[crosses_extent] = shapely.intersection(cells[crosses_extent], extent)
    return sites, shapely.transform(cells, lambda xy: xy.round(4))


def find_delaunay_edges(sites):
    """Returns the source and target indices of the Delaunay edges between `sites`, with each in both directions."""
    row_offsets, targets = Delaunay(sites).vertex_neighbor_vertices
    sources = np.repeat(np.arange(len(sites)), np.diff(row_offsets))
    return sources, targets


def plant_regimes(sites, regime_count=5, variable_count=10, factor_count=2, noise_share=0.2, seed=1):
    """Returns a label and a row of standard normal values for each of `sites`.

    The labels form `regime_count` compact regimes of similar size. Each regime has its own loadings on `factor_count`
    factors, so the correlations differ by regime. `noise_share` is the share of the variance that is independent noise.
    """
    rng = np.random.default_rng([seed, len(sites), regime_count])
    # Ten iterations of k-means on a subsample give the regimes similar sizes.
    subsample = sites[:5000]
    centers = subsample[rng.choice(len(subsample), regime_count, replace=False)]
    for _ in range(10):
        _, nearest_center = KDTree(centers).query(subsample)
        centers = np.array([subsample[nearest_center == regime].mean(axis=0) for regime in range(regime_count)])
    _, labels = KDTree(centers).query(sites)

    loadings = rng.normal(size=(regime_count, variable_count, factor_count))
    loadings *= np.sqrt((1 - noise_share) / (loadings**2).sum(axis=2, keepdims=True))
    factors = rng.normal(size=(len(sites), factor_count))
    signal = np.einsum("ijk,ik->ij", loadings[labels], factors)
    return labels, signal + rng.normal(scale=np.sqrt(noise_share), size=signal.shape)


def make_layer(unit_count, seed=1, **model_options):
    """Returns a mosaic with the fields id, truth, x1, x2 and so on. `model_options` are passed to plant_regimes()."""
    sites, cells = make_voronoi_mosaic(unit_count, seed)
    labels, values = plant_regimes(sites, seed=seed, **model_options)
    columns = {"id": np.arange(1, unit_count + 1, dtype=np.int32), "truth": labels.astype(np.int32) + 1}
    columns |= {f"x{number}": column for number, column in enumerate(values.T, start=1)}
    return geopandas.GeoDataFrame(columns, geometry=cells, crs="EPSG:3035")


def ensure_layer_file(unit_count, seed=1, **model_options):
    """Returns the path of a cached GeoPackage of make_layer() with the same arguments, and writes it if it's absent."""
    name_parts = [f"mosaic{unit_count}", f"seed{seed}"]
    name_parts += [f"{name}{value}" for name, value in model_options.items()]
    path = get_layer_cache_directory() / f"{'_'.join(name_parts)}.gpkg"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial_path = path.with_suffix(".part.gpkg")
        make_layer(unit_count, seed, **model_options).to_file(partial_path, layer="mosaic")
        partial_path.rename(path)
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output")
    parser.add_argument("--units", dest="unit_count", type=int, default=900)
    parser.add_argument("--regimes", dest="regime_count", type=int, default=5)
    parser.add_argument("--variables", dest="variable_count", type=int, default=10)
    parser.add_argument("--factors", dest="factor_count", type=int, default=2)
    parser.add_argument("--noise", dest="noise_share", type=float, default=0.2)
    parser.add_argument("--seed", type=int, default=1)
    options = vars(parser.parse_args())
    output_path = options.pop("output")
    make_layer(**options).to_file(output_path)


if __name__ == "__main__":
    main()
