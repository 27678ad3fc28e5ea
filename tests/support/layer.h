#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/base/matrix.h"
#include "core/geometry/shapes.h"

class OGRSpatialReference;

namespace indicarta::testing {

/// NULL, a number or text.
using Cell = std::variant<std::monostate, double, std::string>;

/// A vector layer or a CSV table in memory. It is read and written with GDAL, independently of the plugin's code.
struct Layer {
  std::vector<std::string> fields;
  std::vector<std::vector<Cell>> rows;
  /// The geometry of each row, or an empty string for a null geometry. The vector is empty for a table.
  std::vector<std::string> wkt;
  /// An authority code such as "EPSG:3035", or an empty string.
  std::string crs;

  [[nodiscard]] Index size() const { return std::ssize(rows); }
  [[nodiscard]] bool has_field(const std::string& field) const;
  /// Throws for an unknown field.
  [[nodiscard]] Index get_field_index(const std::string& field) const;
  [[nodiscard]] Cell& at(Index row, const std::string& field) { return rows[row][get_field_index(field)]; }
  [[nodiscard]] const Cell& at(Index row, const std::string& field) const { return rows[row][get_field_index(field)]; }
  /// Returns NaN for NULL and for empty text.
  [[nodiscard]] Vector get_numbers(const std::string& field) const;
  [[nodiscard]] std::vector<int> get_integers(const std::string& field) const;
  [[nodiscard]] std::vector<std::string> get_texts(const std::string& field) const;
  [[nodiscard]] RowMatrix get_matrix(const std::vector<std::string>& names) const;
  [[nodiscard]] Shapes get_shapes() const;

  /// Adds or replaces a field. NaN becomes NULL.
  void set_field(const std::string& field, const Vector& values);
  void set_field(const std::string& field, const std::vector<std::string>& values);
  /// Returns the rows with the given indices, in that order.
  [[nodiscard]] Layer select_rows(const std::vector<int>& row_indices) const;
  [[nodiscard]] Layer sort_by_field(const std::string& field) const;
};

/// Returns a code such as "EPSG:3035", or an empty string if `crs` is null or has no code.
[[nodiscard]] std::string get_authority_code(const OGRSpatialReference* crs);

/// Reads the layer `layer_name` of a file, or its first layer if the name is empty.
[[nodiscard]] Layer read_layer(const std::string& path, const std::string& layer_name = {});
/// Writes `layer` in the format of the extension of `path`, and returns `path`. A field with any text is a text field.
std::string write_layer(const Layer& layer, const std::string& path);

[[nodiscard]] Shapes parse_shapes(const std::vector<std::string>& wkt);

/// Returns squares of side 1000 in EPSG:3035, row by row from the lower left. The field `id` numbers them from 1.
[[nodiscard]] Layer make_grid_layer(int column_count, int row_count);

}  // namespace indicarta::testing
