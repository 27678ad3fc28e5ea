#include "tests/support/layer.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <format>
#include <map>
#include <stdexcept>

#include <gdal_priv.h>
#include <ogrsf_frmts.h>

#include "core/base/partition.h"
#include "core/base/text.h"

namespace indicarta::testing {
namespace {

/// Returns null for an empty string.
OGRGeometryUniquePtr parse_wkt(const std::string& wkt) {
  if (wkt.empty()) return nullptr;
  OGRGeometry* geometry = nullptr;
  const OGRErr status = OGRGeometryFactory::createFromWkt(wkt.c_str(), nullptr, &geometry);
  if (status != OGRERR_NONE) throw std::runtime_error("invalid WKT: " + wkt);
  return OGRGeometryUniquePtr(geometry);
}

void append_paths(Shapes& shapes, const OGRGeometry& geometry) {
  const auto type = wkbFlatten(geometry.getGeometryType());
  if (type == wkbPoint) {
    shapes.kind = ShapeKind::kPoints;
    shapes.points.push_back({geometry.toPoint()->getX(), geometry.toPoint()->getY()});
    shapes.end_path();
  } else if (type == wkbPolygon) {
    for (const auto* ring : *geometry.toPolygon()) {
      for (int i = 0; i < ring->getNumPoints(); ++i) shapes.points.push_back({ring->getX(i), ring->getY(i)});
      shapes.end_path(ring != geometry.toPolygon()->getExteriorRing());
    }
  } else {
    for (const auto* part : *geometry.toGeometryCollection()) append_paths(shapes, *part);
  }
}

Cell read_cell(const OGRFeature& feature, int field) {
  if (!feature.IsFieldSetAndNotNull(field)) return {};
  const auto type = feature.GetFieldDefnRef(field)->GetType();
  if (type == OFTReal || type == OFTInteger || type == OFTInteger64) return feature.GetFieldAsDouble(field);
  return std::string(feature.GetFieldAsString(field));
}

std::string format_cell(const Cell& cell) {
  if (const auto* number = std::get_if<double>(&cell)) return format_significant(*number, 17);
  return std::holds_alternative<std::string>(cell) ? std::get<std::string>(cell) : "";
}

/// Adds `field` if it is absent, resizes `layer` to `row_count` rows, and returns the field's index.
Index ensure_field(Layer& layer, const std::string& field, Index row_count) {
  if (!layer.has_field(field)) layer.fields.push_back(field);
  layer.rows.resize(row_count);
  for (auto& row : layer.rows) row.resize(layer.fields.size());
  return layer.get_field_index(field);
}

/// Returns the layer `layer_name` of `file`, or its first layer if the name is empty. Returns null if there is none.
OGRLayer* find_layer(GDALDataset* file, const std::string& layer_name) {
  if (file == nullptr) return nullptr;
  return layer_name.empty() ? file->GetLayer(0) : file->GetLayerByName(layer_name.c_str());
}

/// Returns ISO WKT with enough digits to reproduce every coordinate, or an empty string for a null `geometry`.
std::string format_wkt(const OGRGeometry* geometry) {
  if (geometry == nullptr) return {};
  OGRWktOptions options;
  options.round = false;
  options.xyPrecision = 17;
  options.variant = wkbVariantIso;
  options.format = OGRWktFormat::G;
  return geometry->exportToWkt(options);
}

/// Overwrites `path` with an empty dataset in the format of its extension.
GDALDatasetUniquePtr create_dataset(const std::filesystem::path& path) {
  GDALAllRegister();
  const std::map<std::string, const char*> drivers_by_extension = {
      {".gpkg", "GPKG"}, {".shp", "ESRI Shapefile"}, {".geojson", "GeoJSON"}, {".fgb", "FlatGeobuf"},
      {".csv", "CSV"},   {".xlsx", "XLSX"},          {".ods", "ODS"}};
  std::filesystem::remove(path);
  GDALDriver* driver = GetGDALDriverManager()->GetDriverByName(drivers_by_extension.at(path.extension().string()));
  GDALDatasetUniquePtr file(driver->Create(path.string().c_str(), 0, 0, 0, GDT_Unknown, nullptr));
  if (!file) throw std::runtime_error("cannot write " + path.string());
  return file;
}

/// Returns the most specific type that includes all geometries of `layer`, or wkbNone if it has none.
OGRwkbGeometryType find_common_geometry_type(const Layer& layer) {
  OGRwkbGeometryType common_type = wkbNone;
  for (const std::string& wkt : layer.wkt) {
    if (wkt.empty()) continue;
    const OGRwkbGeometryType type = parse_wkt(wkt)->getGeometryType();
    common_type = common_type == wkbNone ? type : OGRMergeGeometryTypesEx(common_type, type, TRUE);
  }
  return common_type;
}

void create_fields(const Layer& layer, OGRLayer& destination) {
  for (Index j = 0; j < std::ssize(layer.fields); ++j) {
    const auto is_text = [j](const auto& row) { return std::holds_alternative<std::string>(row[j]); };
    OGRFieldDefn field(layer.fields[j].c_str(), std::ranges::any_of(layer.rows, is_text) ? OFTString : OFTReal);
    const OGRErr status = destination.CreateField(&field);
    if (status != OGRERR_NONE) throw std::runtime_error("cannot create the field " + layer.fields[j]);
  }
}

void write_features(const Layer& layer, OGRLayer& destination) {
  for (Index i = 0; i < layer.size(); ++i) {
    OGRFeature feature(destination.GetLayerDefn());
    for (int j = 0; j < std::ssize(layer.fields); ++j) {
      if (const auto* number = std::get_if<double>(&layer.rows[i][j])) feature.SetField(j, *number);
      if (const auto* text = std::get_if<std::string>(&layer.rows[i][j])) feature.SetField(j, text->c_str());
    }
    if (!layer.wkt.empty()) feature.SetGeometryDirectly(parse_wkt(layer.wkt[i]).release());
    const OGRErr status = destination.CreateFeature(&feature);
    if (status != OGRERR_NONE) throw std::runtime_error("cannot write row " + std::to_string(i));
  }
}

}  // namespace

bool Layer::has_field(const std::string& field) const { return std::ranges::contains(fields, field); }

Index Layer::get_field_index(const std::string& field) const {
  if (!has_field(field)) throw std::runtime_error("no field " + field + " among " + join_truncated(fields, 100));
  return std::ranges::find(fields, field) - fields.begin();
}

Vector Layer::get_numbers(const std::string& field) const {
  const Index j = get_field_index(field);
  Vector values = Vector::Constant(size(), kMissing);
  for (Index i = 0; i < size(); ++i) {
    if (const auto* number = std::get_if<double>(&rows[i][j])) {
      values(i) = *number;
    } else if (const std::string text = format_cell(rows[i][j]); !text.empty()) {
      values(i) = CPLAtof(text.c_str());
    }
  }
  return values;
}

std::vector<int> Layer::get_integers(const std::string& field) const {
  const Eigen::VectorXi values = get_numbers(field).cast<int>();
  return {values.begin(), values.end()};
}

std::vector<std::string> Layer::get_texts(const std::string& field) const {
  const Index j = get_field_index(field);
  std::vector<std::string> values(size());
  for (Index i = 0; i < size(); ++i) values[i] = format_cell(rows[i][j]);
  return values;
}

RowMatrix Layer::get_matrix(const std::vector<std::string>& names) const {
  RowMatrix values(size(), std::ssize(names));
  for (Index j = 0; j < values.cols(); ++j) values.col(j) = get_numbers(names[j]);
  return values;
}

Shapes Layer::get_shapes() const { return parse_shapes(wkt); }

void Layer::set_field(const std::string& field, const Vector& values) {
  const Index j = ensure_field(*this, field, values.size());
  for (Index i = 0; i < size(); ++i) rows[i][j] = std::isnan(values(i)) ? Cell() : Cell(values(i));
}

void Layer::set_field(const std::string& field, const std::vector<std::string>& values) {
  const Index j = ensure_field(*this, field, std::ssize(values));
  for (Index i = 0; i < size(); ++i) rows[i][j] = values[i];
}

Layer Layer::select_rows(const std::vector<int>& row_indices) const {
  Layer result{.fields = fields, .crs = crs};
  for (const int row : row_indices) {
    result.rows.push_back(rows[row]);
    if (!wkt.empty()) result.wkt.push_back(wkt[row]);
  }
  return result;
}

Layer Layer::sort_by_field(const std::string& field) const {
  const Index j = get_field_index(field);
  std::vector<int> row_indices = make_index_range(size());
  std::ranges::stable_sort(row_indices, [&](int left, int right) { return rows[left][j] < rows[right][j]; });
  return select_rows(row_indices);
}

std::string get_authority_code(const OGRSpatialReference* crs) {
  if (crs == nullptr || crs->GetAuthorityCode(nullptr) == nullptr) return {};
  return std::string(crs->GetAuthorityName(nullptr)) + ":" + crs->GetAuthorityCode(nullptr);
}

Layer read_layer(const std::string& path, const std::string& layer_name) {
  GDALAllRegister();
  const GDALDatasetUniquePtr file(GDALDataset::Open(path.c_str(), GDAL_OF_VECTOR | GDAL_OF_READONLY));
  OGRLayer* source = find_layer(file.get(), layer_name);
  if (source == nullptr) throw std::runtime_error("cannot read " + path + " " + layer_name);
  Layer layer;
  const auto* definition = source->GetLayerDefn();
  for (int j = 0; j < definition->GetFieldCount(); ++j) {
    layer.fields.emplace_back(definition->GetFieldDefn(j)->GetNameRef());
  }
  layer.crs = get_authority_code(source->GetSpatialRef());
  for (const auto& feature : *source) {
    auto& row = layer.rows.emplace_back();
    for (int j = 0; j < std::ssize(layer.fields); ++j) row.push_back(read_cell(*feature, j));
    if (source->GetGeomType() != wkbNone) layer.wkt.push_back(format_wkt(feature->GetGeometryRef()));
  }
  return layer;
}

std::string write_layer(const Layer& layer, const std::string& path) {
  const GDALDatasetUniquePtr file = create_dataset(path);
  OGRSpatialReference crs;
  crs.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
  if (!layer.crs.empty()) crs.SetFromUserInput(layer.crs.c_str());
  const std::string layer_name = std::filesystem::path(path).stem().string();
  OGRLayer* destination = file->CreateLayer(layer_name.c_str(), layer.crs.empty() ? nullptr : &crs,
                                            find_common_geometry_type(layer), nullptr);
  if (destination == nullptr) throw std::runtime_error("cannot create a layer in " + path);
  create_fields(layer, *destination);
  const OGRErr transaction_status = file->StartTransaction();
  write_features(layer, *destination);
  if (transaction_status == OGRERR_NONE) {
    const OGRErr commit_status = file->CommitTransaction();
    if (commit_status != OGRERR_NONE) throw std::runtime_error("cannot commit the transaction in " + path);
  }
  return path;
}

Shapes parse_shapes(const std::vector<std::string>& wkt) {
  Shapes shapes;
  for (const std::string& text : wkt) {
    if (!text.empty()) append_paths(shapes, *parse_wkt(text));
    shapes.end_unit();
  }
  return shapes;
}

Layer make_grid_layer(int column_count, int row_count) {
  constexpr int kCellSize = 1000;
  Layer layer{.fields = {"id"}, .crs = "EPSG:3035"};
  for (int i = 0; i < column_count * row_count; ++i) {
    const int left = 4'000'000 + kCellSize * (i % column_count);
    const int bottom = 2'500'000 + kCellSize * (i / column_count);
    layer.rows.push_back({i + 1.0});
    layer.wkt.push_back(std::format("POLYGON (({0} {1},{2} {1},{2} {3},{0} {3},{0} {1}))", left, bottom,
                                    left + kCellSize, bottom + kCellSize));
  }
  return layer;
}

}  // namespace indicarta::testing
