#pragma once

#include <QString>
#include <array>
#include <functional>
#include <span>
#include <vector>

#include "core/base/execution.h"

namespace indicarta {

inline constexpr std::array kCsvSeparators = {',', ';', '\t', '|'};

/// Calls `visit` with the 1-based number and the cells of each row that GDAL parses from the CSV file `path`, until it
/// returns false. An empty line has no cells.
void visit_csv_rows(const QString& path, char separator,
                    const std::function<bool(Index, std::span<char* const>)>& visit);

/// Throws InputError if a row of the CSV file `path` has numbers, and more values than the row `header_row`. GDAL drops
/// the excess values, so an unquoted 12,5 in a comma-separated file would shift the rest of its row into the wrong
/// fields.
void validate_csv_row_lengths(const QString& path, char separator, Index header_row, const Execution& execution);

/// Does the same for the header and the separator that GDAL's CSV driver detects. Returns the numbers of the empty
/// lines, which that driver does not count as features.
std::vector<Index> validate_csv_row_lengths(const QString& path, const Execution& execution);

}  // namespace indicarta
