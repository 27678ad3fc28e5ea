#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/execution.h"
#include "core/neighbors/graph.h"

namespace indicarta {

/// The maximum size of a weights file. It is enough for 25 neighbors of each of a million units in GWT format.
inline constexpr double kMaxWeightsFileBytes = 5e8;

enum class WeightsFormat {
  /// Each unit has a line with its id and its neighbor count, and a line with the ids of its neighbors.
  kGal,
  /// Each link has a line with two ids and a weight.
  kGwt,
};

/// The links of a GAL or GWT file.
struct WeightsFile {
  WeightsFormat format = WeightsFormat::kGal;
  /// The number of units that the header declares. A GWT file may have fewer `ids`, because it omits islands.
  Index unit_count = 0;
  /// The last word of the header. It is empty if the header has only the number of units.
  std::string id_field;
  /// The distinct ids: those of a GAL file in the order of its entries, and those of a GWT file as they first occur.
  /// R's scientific notation is expanded, so 1e+05 is 100000.
  std::vector<std::string> ids;
  /// Unit u has the id `ids[u]`. Self links are dropped, and repeated links are merged.
  Graph graph;
  /// This excludes the self links of weight 0, with which libpysal writes islands.
  Index self_link_count = 0;
  Index repeated_link_count = 0;
  /// These are links, since GeoDa writes distances as the weights, and coincident units are 0 apart.
  Index zero_weight_count = 0;
  /// The unit at which the file's last link starts.
  int last_origin = 0;
  /// Every program that writes these formats ends the last line.
  bool has_final_newline = true;
};

/// Parses the `text` of a GAL or GWT file, as GeoDa, spdep and libpysal write them. The first line after the header
/// determines the format. Blank lines, a UTF-8 byte order mark and all three kinds of line ending are accepted.
///
/// Throws an InputError with a WeightsFileErrorCode, which gives the line number, unless the text is consistent.
[[nodiscard]] WeightsFile read_weights_file(std::string_view text, const Execution& execution = {});

/// Returns the start of `text`, from a weights file, in quotes for a message.
[[nodiscard]] std::string quote_weights_text(std::string_view text);

/// Returns the digits of a `token` such as 1e+05 or 1.2e+07, in which R writes round integers, or else `token` itself.
[[nodiscard]] std::string expand_scientific_id(std::string_view token);

}  // namespace indicarta
