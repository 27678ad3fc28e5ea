#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/geometry/sites.h"
#include "core/neighbors/weights_reader.h"

/// Matches the units of a weights file with the rows of a layer, and detects a wrong match or an incomplete file.
namespace indicarta {

/// Returns the index in `file_ids` of each of the distinct `layer_ids`, or Partition::kNone.
///
/// Equal texts are matched first. The rest are compared with "_" for each space, and then as integers, so that 007,
/// 7.0 and 7 are equal. An id that would match two others matches neither.
[[nodiscard]] std::vector<int> match_weights_ids(std::span<const std::string> file_ids,
                                                 std::span<const std::string> layer_ids);

struct RowNumberMatch {
  /// The index in WeightsFile::ids of each row, or Partition::kNone for an island that a GWT file omits.
  std::vector<int> file_units;
  /// The number of the first row, 0 or 1.
  int first_number = 1;
  /// Whether the file has neither 0 nor the row count, so that only the header suggests `first_number`.
  bool is_first_number_inferred = false;
};

/// Reads the ids of `file` as the numbers of `row_count` rows: from 0, as libpysal writes them, or from 1, as spdep and
/// GeoDa do. Returns nothing if the file has another number of units, or an id outside the range.
[[nodiscard]] std::optional<RowNumberMatch> match_row_numbers(const WeightsFile& file, Index row_count);

/// Returns whether `file` is symmetric, or has a constant degree, except for what a cut at its end would remove. The
/// syntax cannot show a cut after a line of a GWT file, or within the last id of a GAL file.
[[nodiscard]] bool is_probably_truncated(const WeightsFile& file);

/// Returns whether most links of `graph` lead to one of the units that are nearest to their origin. That holds for
/// every geometric rule, and fails if the units of a layer of more than about 40 are permuted.
[[nodiscard]] bool has_local_links(const Graph& graph, const Sites& sites);

}  // namespace indicarta
