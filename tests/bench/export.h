#pragma once

#include <cstdint>
#include <span>

#include "core/base/matrix.h"
#include "core/geometry/sites.h"

/// Marks a function that a Python suite calls through ctypes. Integer arguments are passed as std::int64_t.
#define BENCH_EXPORT extern "C" __attribute__((visibility("default")))

namespace indicarta::bench {

/// Copies a row-major array.
inline RowMatrix make_matrix(const double* values, std::int64_t row_count, std::int64_t column_count) {
  return Eigen::Map<const RowMatrix>(values, row_count, column_count);
}

/// Returns planar sites from the interleaved `coordinates` x0, y0, x1, y1, …
inline Sites make_sites(const double* coordinates, std::int64_t site_count) {
  Sites sites;
  for (std::int64_t i = 0; i < site_count; ++i) sites.points.push_back({coordinates[2 * i], coordinates[2 * i + 1]});
  return sites;
}

}  // namespace indicarta::bench
