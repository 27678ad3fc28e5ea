#include "core/neighbors/weights_matching.h"

#include <algorithm>

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/neighbors/gal_writer.h"
#include "core/neighbors/knn.h"

namespace indicarta {
namespace {

/// A smaller file, such as one that was written by hand, can have the pattern of a truncation by chance.
constexpr Index kMinTruncationLinkCount = 20;

std::string copy_id(std::string_view id) { return std::string(id); }

/// Returns the shortest form of an integer, and any other id with "_" for each space.
std::string normalize_id(std::string_view id) {
  const std::string expanded_id = expand_scientific_id(id);
  std::string_view digits = expanded_id;
  const std::size_t point = digits.find('.');
  if (point != std::string_view::npos && digits.find_first_not_of('0', point + 1) == std::string_view::npos) {
    digits = digits.substr(0, point);
  }
  if (digits.empty() || digits.find_first_not_of("0123456789") != std::string_view::npos) return sanitize_gal_token(id);
  return std::string(digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1)));
}

/// Matches the ids that are still unmatched, and whose key occurs exactly once on each side.
void match_remaining_ids(std::span<const std::string> file_ids, std::span<const std::string> layer_ids,
                         std::string (*make_key)(std::string_view), std::vector<int>& matches) {
  struct Occurrences {
    int file_count = 0;
    int layer_count = 0;
    int file_index = 0;
    int layer_index = 0;
  };
  if (!std::ranges::contains(matches, Partition::kNone)) return;
  boost::unordered_flat_map<std::string, Occurrences> occurrences_by_key;
  std::vector<bool> is_file_id_matched(file_ids.size());
  for (int i = 0; i < std::ssize(layer_ids); ++i) {
    if (matches[i] != Partition::kNone) {
      is_file_id_matched[matches[i]] = true;
      continue;
    }
    Occurrences& occurrences = occurrences_by_key[make_key(layer_ids[i])];
    ++occurrences.layer_count;
    occurrences.layer_index = i;
  }
  for (int i = 0; i < std::ssize(file_ids); ++i) {
    if (is_file_id_matched[i]) continue;
    Occurrences& occurrences = occurrences_by_key[make_key(file_ids[i])];
    ++occurrences.file_count;
    occurrences.file_index = i;
  }
  for (const auto& [key, occurrences] : occurrences_by_key) {
    if (occurrences.file_count != 1 || occurrences.layer_count != 1) continue;
    matches[occurrences.layer_index] = occurrences.file_index;
  }
}

/// Returns whether the graph has one-way links, and each lacks its reverse only because of a cut.
bool is_truncated_symmetric_graph(const WeightsFile& file) {
  const Graph& graph = file.graph;
  Index one_way_count = 0;
  for (int unit = 0; unit < graph.get_unit_count(); ++unit) {
    for (const int neighbor : graph.get_neighbors(unit)) {
      if (graph.has_link(neighbor, unit)) continue;
      const bool is_cut =
          neighbor == file.last_origin ||
          (file.format == WeightsFormat::kGwt ? graph.get_degree(neighbor) == 0 : unit == file.last_origin);
      if (!is_cut) return false;
      ++one_way_count;
    }
  }
  return one_way_count > 0 && graph.get_link_count() - one_way_count >= kMinTruncationLinkCount;
}

/// Returns whether the origins before the last have the same degree, and another id has a lower one. A degree of 1 does
/// not count, since a river network has that pattern.
bool is_truncated_knn_graph(const WeightsFile& file) {
  const Graph& graph = file.graph;
  const Index first_degree = graph.get_degree(0);
  for (int unit = 0; unit < graph.get_unit_count(); ++unit) {
    const Index degree = graph.get_degree(unit);
    const bool is_cut = degree == 0 || (unit == file.last_origin && degree < first_degree);
    if (degree != first_degree && !is_cut) return false;
  }
  const auto has_lower_degree = [&](int unit) { return graph.get_degree(unit) < first_degree; };
  return first_degree > 1 &&
         (has_lower_degree(file.last_origin) || std::ranges::any_of(graph.column_indices, has_lower_degree));
}

}  // namespace

std::vector<int> match_weights_ids(std::span<const std::string> file_ids, std::span<const std::string> layer_ids) {
  std::vector<int> matches(layer_ids.size(), Partition::kNone);
  match_remaining_ids(file_ids, layer_ids, copy_id, matches);
  match_remaining_ids(file_ids, layer_ids, normalize_id, matches);
  return matches;
}

std::optional<RowNumberMatch> match_row_numbers(const WeightsFile& file, Index row_count) {
  if (file.unit_count != row_count) return std::nullopt;
  std::vector<std::string> numbers(row_count + 1);
  for (Index number = 0; number <= row_count; ++number) numbers[number] = std::to_string(number);
  RowNumberMatch match{.file_units = match_weights_ids(file.ids, numbers)};
  std::vector<int>& file_units = match.file_units;
  const bool has_zero = file_units.front() != Partition::kNone;
  const bool has_row_count = file_units.back() != Partition::kNone;
  const Index matched_count = std::ssize(file_units) - std::ranges::count(file_units, Partition::kNone);
  if (matched_count < std::ssize(file.ids) || (has_zero && has_row_count)) return std::nullopt;
  match.is_first_number_inferred = !has_zero && !has_row_count;
  // Without an id field, libpysal writes "Unknown" in the header, and spdep "unknown".
  if (has_zero || (match.is_first_number_inferred && file.id_field == "Unknown")) match.first_number = 0;
  file_units.erase(match.first_number == 0 ? file_units.end() - 1 : file_units.begin());
  return match;
}

bool is_probably_truncated(const WeightsFile& file) {
  if (file.graph.get_link_count() < kMinTruncationLinkCount) return false;
  if (file.format == WeightsFormat::kGal) return !file.has_final_newline && is_truncated_symmetric_graph(file);
  return is_truncated_symmetric_graph(file) || is_truncated_knn_graph(file);
}

bool has_local_links(const Graph& graph, const Sites& sites) {
  // With this many origins, the proportion of local links has a standard error below 0.03.
  constexpr Index kSampleSize = 300;
  // A link is local if it leads to one of the 3 d + 5 nearest units, for a degree of d. That includes contiguous
  // polygons of unequal sizes, and contiguity of the second order without the first.
  constexpr Index kRankPerDegree = 3;
  constexpr Index kRankMargin = 5;
  const SiteIndex index(sites);
  std::vector<Neighbor> nearest;
  Index link_count = 0;
  Index local_count = 0;
  for (Index unit = 0; unit < sites.size(); unit += 1 + sites.size() / kSampleSize) {
    const Position position = sites.get_position(sites.points[unit]);
    index.find_nearest(position, 1 + kRankPerDegree * graph.get_degree(unit) + kRankMargin, nearest);
    const double max_squared_chord =
        compute_squared_chord(position, sites.get_position(sites.points[nearest.back().unit]));
    link_count += graph.get_degree(unit);
    local_count += std::ranges::count_if(graph.get_neighbors(unit), [&](int neighbor) {
      return compute_squared_chord(position, sites.get_position(sites.points[neighbor])) <= max_squared_chord;
    });
  }
  return 2 * local_count >= link_count;
}

}  // namespace indicarta
