#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "core/base/partition.h"
#include "core/composite_index/imputation.h"
#include "core/geometry/shapes.h"
#include "core/geometry/sites.h"
#include "core/stats/normal_scores.h"
#include "core/stats/scaling.h"

namespace indicarta {

/// The limits on the size of INPUT. docs/input.md lists them for users.
inline constexpr Index kMaxRows = 10'000'000;
inline constexpr Index kMaxVariables = 200;
/// The limit on the rows of a table that describes a method, as opposed to data.
inline constexpr Index kMaxTableRows = 5000;

/// The purpose of a categorical field, which determines how a NULL in it is handled.
enum class CategoricalRole {
  /// A row without a value is skipped.
  kGroup,
  /// Every usable row must have a unique value; otherwise the run fails.
  kIdentifier,
  /// A row without a value is used, and has the label Partition::kNone.
  kOptional,
};

/// The decimal mark of numbers that are stored as text.
enum class DecimalMark { kAuto, kPoint, kComma };

/// Specifies what to read from INPUT. Field names are matched case-insensitively.
struct ReadOptions {
  std::vector<std::string> variables;
  /// Additional numeric fields, such as a population. A missing value in one does not cause the row to be skipped.
  std::vector<std::string> auxiliary_fields;
  /// Fields of any type, by name. An empty name is ignored.
  std::map<std::string, CategoricalRole> categorical_fields;
  /// Whether the method uses geometry: then it must be polygons or points, and rows without any are skipped.
  bool spatial = false;
  /// Keeps rows with missing variables, for methods that impute them.
  bool keep_incomplete = false;
  /// Whether something is estimated from the variables. If so, each must vary over the usable rows.
  bool fitting = true;
  /// Sentinels that mean a missing value. Each element is one sentinel, or several that are separated by semicolons.
  std::vector<std::string> nodata;
  /// Texts that mean 0, such as a dash, in the same form as `nodata`.
  std::vector<std::string> zero_values;
  DecimalMark decimal_mark = DecimalMark::kAuto;
  /// Whether the method only describes the layer. Units that coincide or cover others then cause a warning, not a stop.
  bool is_diagnostic = false;
  /// Whether a unit has one row for each period, so that its geometry is repeated.
  bool has_periods = false;
};

/// Converts points in place between the layer's CRS and longitude and latitude. Only one thread may call it at a time.
struct SiteTransform {
  std::function<void(std::span<Point>)> convert_to_sites;
  std::function<void(std::span<Point>)> convert_to_layer;
};

/// A field's values as text. An integer value gives the same text in an integer, a real and a text field.
struct CategoricalColumn {
  /// The field's name, as the layer spells it.
  std::string field;
  /// The distinct values of the usable rows: numbers in ascending order, then text by code point.
  std::vector<std::string> levels;
  /// Each unit's index into `levels`.
  Partition partition;
};

/// The columns that were read from INPUT. RawTable and Dataset say which rows they hold, and in which order.
struct AttributeTable {
  /// The names of the variables, as the layer spells them.
  std::vector<std::string> names;
  /// What reports call each variable: its field's alias, or else its name.
  std::vector<std::string> labels;
  /// One column for each variable, in its original units.
  RowMatrix values;
  /// One column for each of ReadOptions::auxiliary_fields.
  RowMatrix auxiliary_values;
  /// Keyed by the names in ReadOptions::categorical_fields.
  std::map<std::string, CategoricalColumn> categorical_columns;
  /// The sentinels that were read as missing values.
  std::vector<std::string> nodata;
  /// The texts that were read as 0.
  std::vector<std::string> zero_values;
  /// The centroids. They are present only with ReadOptions::spatial.
  Sites sites;
  /// This is set if the layer's CRS distorts distances. The `sites` are then longitudes and latitudes, whereas shapes
  /// and outputs are in the layer's CRS.
  std::optional<SiteTransform> site_transform;
  /// The unit of distances, such as "meters" or "feet". It is set only with ReadOptions::spatial.
  std::string distance_unit;
  /// The length of the unit of a projected CRS, or 1 for longitude and latitude. It is empty if the unit is unknown,
  /// and without ReadOptions::spatial.
  std::optional<double> meters_per_unit;
  /// Messages identify a row by its feature id.
  std::vector<std::int64_t> feature_ids;
};

/// Every row of INPUT, in the layer's order. Any value may be missing, and a row without geometry has a NaN site.
struct RawTable : AttributeTable {
  [[nodiscard]] Index get_row_count() const { return std::ssize(feature_ids); }
};

/// The usable rows of INPUT, which are called units. Variables are missing only with ReadOptions::keep_incomplete.
///
/// The order of the units does not depend on the layer's row order: they are sorted along a Hilbert curve with
/// ReadOptions::spatial, and by their values otherwise.
struct Dataset : AttributeTable {
  /// Without ReadOptions::spatial, shapes are read only for the report's map, and only if the layer has geometry.
  Shapes shapes;
  /// The shapes of the skipped rows, if the report is requested.
  Shapes skipped_shapes;
  /// The index of each unit's row in INPUT.
  std::vector<int> rows;
  /// The number of rows of INPUT, used or skipped.
  Index input_row_count = 0;
  /// Whether INPUT has only the rows of a layer that a selection, a filter or a feature limit leaves.
  bool is_input_filtered = false;
  /// impute_dataset() sets this, when it replaces the missing `values`.
  ImputationModel imputation;
  /// Whether each element of `values` was imputed. It is empty if `imputation.method` is IndexImputation::kSkip.
  Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> is_imputed;

  [[nodiscard]] Index get_unit_count() const { return std::ssize(feature_ids); }
  /// Returns the names of the variables with the given indices.
  [[nodiscard]] std::vector<std::string> select_names(const std::vector<int>& variable_indices) const {
    const auto get_name = [this](int index) { return names[index]; };
    return variable_indices | std::views::transform(get_name) | std::ranges::to<std::vector>();
  }
};

/// A dataset with the centered and scaled values that the estimators take.
struct ScaledDataset : Dataset {
  /// Whether each variable is negated in `z`.
  std::vector<bool> inverted;
  /// One table for each variable, or none for Transform::kNone.
  std::vector<NormalScoreTable> normal_scores;
  /// With `normal_scores`, its centers and scales are those of the scores, and not in the variables' original units.
  Scaling scaling;
  /// The `values`, converted by `normal_scores` if there are any, and then by `scaling`.
  RowMatrix z;
  /// Paragraphs on the transform, or on the need for one. The algorithm appends them to its summary.
  std::vector<std::string> transform_summary;
};

}  // namespace indicarta
