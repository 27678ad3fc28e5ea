#pragma once

#include <vector>

#include <qgsprocessingutils.h>

#include "algorithms/framework/run_context.h"
#include "plugin/input/loaded_table.h"

namespace indicarta {

/// Checks periodically during loading that enough memory is left for the remaining rows and for the analysis.
class MemoryGuard {
 public:
  explicit MemoryGuard(int field_count) : row_bytes_(kBytesPerRow + kBytesPerAttribute * field_count) {}

  /// Throws InputError if a check is due and fails.
  void require_memory_for_rows(long long remaining_row_count);

  void add_feature(const StoredFeature& feature) {
    const auto wkb_bytes = static_cast<double>(feature.wkb.size());
    geometry_bytes_ += wkb_bytes;
    unchecked_bytes_ += row_bytes_ + wkb_bytes;
  }

 private:
  /// These are empirical lower bounds for a stored feature and its copies in the dataset and the results. Higher values
  /// would reject layers that fit in memory, and lower values would detect a shortage later.
  static constexpr double kBytesPerRow = 200;
  static constexpr double kBytesPerAttribute = 40;
  /// A check queries the operating system, so it runs only after this much has been loaded.
  static constexpr double kBytesPerCheck = 64e6;

  double row_bytes_;
  double geometry_bytes_ = 0;
  /// The initial value makes the first check due.
  double unchecked_bytes_ = kBytesPerCheck;
};

/// Throws InputError if `row_count` exceeds kMaxRows.
void validate_row_count(long long row_count);
[[noreturn]] void throw_incomplete_read(const std::string& cause);

/// Returns whether any of `fields` is joined or virtual.
[[nodiscard]] bool has_computed_fields(const QgsFields& fields);

/// Returns every feature of `source`, valid or not, and warns of data that may have been misread. Throws InputError if
/// the source is too large, or fails before its last row.
[[nodiscard]] std::vector<StoredFeature> load_features(RunContext& context, const QgsProcessingFeatureSource& source,
                                                       const Execution& execution);

/// Removes the features whose geometry is invalid, or throws InputError for the first, as `check` specifies.
void apply_geometry_check(RunContext& context, LoadedTable& table, Qgis::InvalidGeometryCheck check,
                          const Execution& execution);

/// Warns of the first text value that has bytes which are invalid in the layer's encoding.
void warn_of_undecodable_text(RunContext& context, const LoadedTable& table);

}  // namespace indicarta
