#include "algorithms/common/weights_file.h"

#include <algorithm>
#include <ranges>

#include "algorithms/common/weights_ids.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/neighbors/graph_operations.h"
#include "core/neighbors/neighbor_error_code.h"
#include "core/neighbors/weights_matching.h"

namespace indicarta {
namespace {

std::string get_weights_file_advice(WeightsFileErrorCode code) {
  return code == WeightsFileErrorCode::kMalformed
             ? tr("Set WEIGHTS_FILE to an intact GAL or GWT file in UTF-8, or export it again.")
             : tr("Set WEIGHTS_FILE to a file with fewer links, or close other programs.");
}

void log_ignored_contents(RunContext& context, const WeightsFile& file) {
  if (file.format == WeightsFormat::kGwt) {
    context.log_info(tr("The weights in WEIGHTS_FILE are ignored: all of a feature's links count equally."));
  }
  if (file.zero_weight_count > 0) {
    context.log_warning(
        tr("%1 {1|link|links} in WEIGHTS_FILE {1|has|have} the weight 0, and {1|is|are} used like the others. Delete "
           "the lines of pairs that are not neighbors.",
           file.zero_weight_count));
  }
  if (file.self_link_count > 0) {
    context.log_info(tr("WEIGHTS_FILE links %1 {1|feature to itself|features to themselves}, which is ignored.",
                        file.self_link_count));
  }
  if (file.repeated_link_count > 0) {
    context.log_info(tr("WEIGHTS_FILE repeats %1 {1|link|links}. Each counts once.", file.repeated_link_count));
  }
}

void validate_completeness(RunContext& context, const WeightsFile& file) {
  if (is_probably_truncated(file)) {
    context.stop_or_warn(
        tr("WEIGHTS_FILE seems to be truncated: its last line has links of the id %1, and links that the earlier "
           "lines imply are missing. Export it again.",
           quote_weights_text(file.ids[file.last_origin])));
  } else if (!file.has_final_newline) {
    context.log_warning(tr("The last line of WEIGHTS_FILE has no line ending. Check that the file is complete."));
  }
}

}  // namespace

WeightsFileParameter::WeightsFileParameter(Algorithm& owner, std::string help)
    : FileParameter(
          owner,
          {.name = "WEIGHTS_FILE", .title = tr("Weights file (GAL or GWT)"), .help = std::move(help), .advanced = true},
          tr("Weights files (*.gal *.gwt *.kwt *.GAL *.GWT);;All files (*.*)"), kMaxWeightsFileBytes,
          Requirement::kOptional),
      advice_(owner, get_weights_file_advice) {}

Graph MatchedWeights::extract_graph(std::span<const int> units) const {
  const auto get_file_unit = [this](int unit) { return file_units[unit]; };
  return extract_subgraph(file_graph, units | std::views::transform(get_file_unit) | std::ranges::to<std::vector>());
}

MatchedWeights match_weights_file(RunContext& context, const Dataset& dataset, const std::string& default_id_field,
                                  const PeriodUnits& period_units) {
  const auto* text = std::get_if<std::string>(&context.get_parameter_value("WEIGHTS_FILE"));
  if (text == nullptr) {
    throw InputError(
        tr("The model was fitted with the neighbors of a weights file, which it does not store, and this layer needs "
           "neighbors. Set WEIGHTS_FILE to a GAL or GWT file for this layer."));
  }
  WeightsFile file = read_weights_file(*text, context.get_execution().without_progress());
  require_memory(kWorkingBytesPerLink * static_cast<double>(file.graph.get_link_count()), tr("The neighbor graph"),
                 WeightsFileErrorCode::kInsufficientMemory);
  validate_completeness(context, file);
  const auto* unique_id = std::get_if<std::string>(&context.get_parameter_value("UNIQUE_ID"));
  std::vector<int> file_units =
      find_file_units(context, dataset, file, unique_id != nullptr ? *unique_id : default_id_field, period_units);
  log_ignored_contents(context, file);
  return {.file_graph = std::move(file.graph), .file_units = std::move(file_units)};
}

}  // namespace indicarta
