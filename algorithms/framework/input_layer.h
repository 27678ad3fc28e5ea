#pragma once

#include <string>
#include <vector>

#include "core/geometry/shapes.h"

namespace indicarta {

/// Gives the row filter and its checks access to the parts of INPUT that a RawTable does not hold. A `row` is an index
/// into the RawTable.
class InputLayer {
 public:
  virtual ~InputLayer() = default;

  [[nodiscard]] virtual bool has_geometry() const = 0;
  /// Returns the two-dimensional geometry of `rows`. A unit has no points if its geometry is null or invalid.
  [[nodiscard]] virtual Shapes read_shapes(const std::vector<int>& rows) const = 0;
  /// Returns the names of all fields.
  [[nodiscard]] virtual std::vector<std::string> list_field_names() const = 0;
  /// Returns the value of the field with the index `field_index` as text, which is empty for NULL.
  [[nodiscard]] virtual std::string get_cell_text(Index row, int field_index) const = 0;
  /// Returns the name of a row for messages, such as "Capri (feature 12)".
  [[nodiscard]] virtual std::string get_row_name(Index row) const = 0;
  /// Orders two rows by their attributes, then by their geometry, and last by their feature ids.
  [[nodiscard]] virtual bool is_row_less(int first_row, int second_row) const = 0;
};

}  // namespace indicarta
