#include <ranges>

#include "core/autocorrelation/getis_ord.h"
#include "core/autocorrelation/local_moran.h"
#include "core/neighbors/contiguity.h"
#include "core/neighbors/distance_band.h"
#include "core/neighbors/knn.h"
#include "core/neighbors/weights_reader.h"
#include "tests/bench/export.h"

using namespace indicarta;
using std::int64_t;

namespace {

Graph make_graph(const int64_t* row_offsets, const int* column_indices, int64_t unit_count) {
  return {{row_offsets, row_offsets + unit_count + 1}, {column_indices, column_indices + row_offsets[unit_count]}};
}

/// The plugin sorts its units along the Hilbert curve, so the measurement includes that sort.
Sites make_sorted_sites(const double* xy, int64_t unit_count) {
  Sites sites = bench::make_sites(xy, unit_count);
  const auto keys = compute_hilbert_keys(sites.points);
  using KeyedPoint = std::pair<std::uint64_t, Point>;
  std::vector<KeyedPoint> keyed_points(unit_count);
  for (int64_t i = 0; i < unit_count; ++i) keyed_points[i] = {keys[i], sites.points[i]};
  std::ranges::sort(keyed_points, {}, &KeyedPoint::first);
  std::ranges::copy(keyed_points | std::views::values, sites.points.begin());
  return sites;
}

Shapes loaded_polygons;

}  // namespace

/// Stores the polygons of shapely.to_ragged_array() for count_contiguity_links(). Returns the number of points.
BENCH_EXPORT double load_polygons(const Point* points, const int64_t* ring_offsets, const int64_t* polygon_offsets,
                                  int64_t unit_count) {
  loaded_polygons = {};
  for (int64_t unit = 0; unit < unit_count; ++unit) {
    for (int64_t ring = polygon_offsets[unit]; ring < polygon_offsets[unit + 1]; ++ring) {
      loaded_polygons.points.append_range(std::span(points + ring_offsets[ring], points + ring_offsets[ring + 1]));
      loaded_polygons.end_path(/*hole=*/ring > polygon_offsets[unit]);
    }
    loaded_polygons.end_unit();
  }
  return static_cast<double>(loaded_polygons.points.size());
}

/// Returns the number of ordered pairs, with the default tolerance.
BENCH_EXPORT double count_contiguity_links(int64_t use_rook, int64_t thread_count) {
  const ContiguityOptions options{.rule = use_rook != 0 ? ContiguityRule::kRook : ContiguityRule::kQueen};
  return build_contiguity_graph(loaded_polygons, options, Execution(thread_count)).graph.get_link_count();
}

BENCH_EXPORT double count_knn_links(const double* xy, int64_t unit_count, int64_t neighbor_count,
                                    int64_t thread_count) {
  const Sites sites = make_sorted_sites(xy, unit_count);
  return build_knn_graph(sites, neighbor_count, Execution(thread_count)).get_link_count();
}

/// Returns the number of ordered pairs within the automatic distance.
BENCH_EXPORT double count_distance_links(const double* xy, int64_t unit_count, int64_t thread_count) {
  const Sites sites = make_sorted_sites(xy, unit_count);
  const Execution execution(thread_count);
  const double distance = round_up_distance(find_most_remote_unit(sites, execution).distance);
  return build_distance_graph(sites, distance, execution).get_link_count();
}

BENCH_EXPORT double count_weights_file_links(const char* text, int64_t byte_count) {
  return read_weights_file(std::string_view(text, byte_count)).graph.get_link_count();
}

/// Writes `z_scores`, and returns the number of units in a hot or cold spot at 95% confidence.
BENCH_EXPORT double find_hot_spots(const double* values, const int64_t* row_offsets, const int* column_indices,
                                   int64_t unit_count, int64_t permutation_count, int64_t thread_count,
                                   double* z_scores) {
  const GetisOrdResult result = compute_getis_ord(
      Vector::Map(values, unit_count), make_graph(row_offsets, column_indices, unit_count), GetisOrdStatistic::kGiStar,
      {.permutation_count = static_cast<int>(permutation_count)}, Execution(thread_count));
  Vector::Map(z_scores, unit_count) = result.z;
  return (result.bins.array().abs() >= 2).count();
}

/// Writes `statistics`, and returns the number of significant units.
BENCH_EXPORT double find_local_moran_classes(const double* values, const int64_t* row_offsets,
                                             const int* column_indices, int64_t unit_count, int64_t permutation_count,
                                             int64_t thread_count, double* statistics) {
  const LocalMoranResult result =
      compute_local_moran(Vector::Map(values, unit_count), make_graph(row_offsets, column_indices, unit_count),
                          {.permutation_count = static_cast<int>(permutation_count)}, Execution(thread_count));
  Vector::Map(statistics, unit_count) = result.i;
  return unit_count - result.count_units(LisaClass::kNotSignificant);
}
