#include "plugin/output/footprint.h"

#include <algorithm>
#include <array>

#include <qgsziputils.h>

#include "core/base/errors.h"
#include "plugin/common/gdal_error_handler.h"
#include "plugin/common/gdal_handles.h"
#include "plugin/common/qt_strings.h"

namespace indicarta {
namespace {

/// The extensions of a format that has several files.
struct MultiFileFormat {
  QString main_suffix;
  /// Files with these extensions contain data. Without the main file, they belong to some other dataset.
  QStringList data_suffixes;
  /// Files with these extensions are derived from the others, so removing them loses nothing.
  QStringList index_suffixes;
};

std::vector<MultiFileFormat> list_multi_file_formats() {
  return {{"shp", {"shx", "dbf", "prj", "qpj", "cpg"}, {"qix", "sbn", "sbx"}},
          {"tab", {"dat", "map", "id", "ind"}, {}},
          {"dbf", {"cpg"}, {}},
          {"mif", {"mid"}, {}},
          {"gml", {"xsd"}, {"gfs"}},
          {"csv", {"csvt"}, {}}};
}

MultiFileFormat find_format(const QString& path) {
  const std::vector<MultiFileFormat> formats = list_multi_file_formats();
  const auto format = std::ranges::find(formats, QFileInfo(path).suffix().toLower(), &MultiFileFormat::main_suffix);
  return format != formats.end() ? *format : MultiFileFormat();
}

QStringList replace_suffixes(const QString& path, const QStringList& suffixes) {
  QStringList paths;
  for (const QString& suffix : suffixes) paths << replace_suffix(path, suffix);
  return paths;
}

std::string get_file_name(const QString& path) { return from_qt(QFileInfo(path).fileName()); }

std::vector<DataSource> list_footprint(const Destination& destination) {
  const DataSource& target = destination.get_target();
  if (target.file.isEmpty() || !target.table.isEmpty()) return {target};
  std::vector<DataSource> footprint;
  for (const QString& file : list_dataset_files(target.file)) footprint.push_back({.file = file});
  return footprint;
}

/// Returns the name of the first file or table of the footprint of `destination` that overlaps one of `sources`.
std::optional<std::string> find_overlap(const Destination& destination, std::span<const DataSource> sources) {
  for (const DataSource& part : list_footprint(destination)) {
    if (std::ranges::none_of(sources, [&](const DataSource& source) { return part.overlaps(source); })) continue;
    return from_qt(part.server ? part.table : part.get_ogr_uri());
  }
  return std::nullopt;
}

void validate_not_component(const Destination& destination) {
  const QString& path = destination.get_target().file;
  for (const MultiFileFormat& format : list_multi_file_formats()) {
    const QString main_path = replace_suffix(path, format.main_suffix);
    if (format.data_suffixes.contains(QFileInfo(path).suffix(), Qt::CaseInsensitive) && QFileInfo::exists(main_path)) {
      destination.throw_overwrite_error(tr("a part of the dataset \"%1\"", get_file_name(main_path)));
    }
  }
}

QStringList read_field_names(const QString& path) {
  QStringList names;
  const GdalDatasetPtr dataset = open_vector_dataset(path);
  OGRLayerH layer = dataset ? GDALDatasetGetLayer(dataset.get(), 0) : nullptr;
  for (int i = 0; layer != nullptr && i < OGR_FD_GetFieldCount(OGR_L_GetLayerDefn(layer)); ++i) {
    names << QString::fromUtf8(OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(OGR_L_GetLayerDefn(layer), i)));
  }
  return names;
}

/// A Shapefile without geometry consists of a .dbf and a .cpg file. Returns whether those at the target can be an
/// earlier version of the output. `staged_files` is empty if the output has not been written yet.
bool can_be_earlier_table(const QString& path, const QFileInfoList& staged_files) {
  const bool has_table_files = QFileInfo::exists(replace_suffix(path, "cpg")) && !QFileInfo::exists(path);
  if (QFileInfo(path).suffix() != "shp" || !has_table_files) return false;
  if (staged_files.isEmpty()) return true;
  const QString staged_path = staged_files.front().filePath();
  return !QFileInfo::exists(replace_suffix(staged_path, "shp")) &&
         read_field_names(replace_suffix(staged_path, "dbf")) == read_field_names(replace_suffix(path, "dbf"));
}

void validate_own_components(const Destination& destination) {
  const QString& path = destination.get_target().file;
  const QFileInfoList staged_files = destination.list_staged_files();
  QStringList components = replace_suffixes(path, find_format(path).data_suffixes);
  for (const QFileInfo& file : staged_files) components << destination.get_final_path(file);
  for (const QString& component : components) {
    if (component == path || !QFileInfo::exists(component)) continue;
    const bool has_main_file =
        QFileInfo::exists(path) && GDALIdentifyDriver(path.toUtf8().constData(), nullptr) != nullptr;
    if (QFileInfo(component).isFile() && (has_main_file || can_be_earlier_table(path, staged_files))) continue;
    destination.throw_overwrite_error(tr("the unrelated file \"%1\"", get_file_name(component)));
  }
}

/// Drivers replace the punctuation in a layer's name. The result is what they keep.
QString remove_punctuation(QString name) {
  const auto end = std::remove_if(name.begin(), name.end(), [](QChar c) { return !c.isLetterOrNumber(); });
  return name.left(end - name.begin()).toLower();
}

/// Checks a container that is replaced as a whole. GDAL would lose the formulas and formats of a workbook's other
/// sheets, or the styles of a KML file's other folders, if it rewrote them.
void validate_no_other_layers(const Destination& destination) {
  const QFileInfo file(destination.get_target().file);
  const QStringList container_drivers = {"XLSX", "ODS", "GML", "KML", "LIBKML", "OpenFileGDB"};
  if (!file.exists() || !(destination.is_zipped() || container_drivers.contains(destination.get_driver()))) return;
  if (destination.is_zipped() && QgsZipUtils::files(file.filePath()).size() > 1) {
    destination.throw_overwrite_error(tr("the other files in that archive"));
  }
  constexpr std::array<const char*, 2> kOpenOptions = {"WRITE_GFS=NO", nullptr};
  const GdalDatasetPtr dataset(GDALOpenEx(file.filePath().toUtf8().constData(), GDAL_OF_VECTOR | GDAL_OF_RASTER,
                                          nullptr, kOpenOptions.data(), nullptr));
  if (!dataset) {
    if (file.isDir()) destination.throw_overwrite_error(tr("a directory that is no File Geodatabase"));
    return;
  }
  if (has_rasters(dataset.get())) destination.throw_overwrite_error(tr("the rasters in that file"));
  QStringList other_names = list_layer_names(dataset.get());
  const auto is_own_name = [&](const QString& name) {
    return remove_punctuation(name) == remove_punctuation(destination.get_layer_name()) ||
           name == file.completeBaseName();
  };
  if (const auto own = std::ranges::find_if(other_names, is_own_name); own != other_names.end()) other_names.erase(own);
  if (other_names.isEmpty()) return;
  destination.throw_overwrite_error(tr("the layer or sheet \"%1\" in that file", make_excerpt(other_names.front())));
}

}  // namespace

QStringList list_dataset_files(const QString& path) {
  const MultiFileFormat format = find_format(path);
  QStringList files = QStringList{path} + replace_suffixes(path, format.data_suffixes + format.index_suffixes);
  for (const char* suffix : {"-wal", "-shm", "-journal", ".aux.xml", ".ovr"}) files << path + suffix;
  return files;
}

bool has_homonymous_dataset(const QString& path) {
  QStringList suffixes = {"shp",      "tab", "mif",     "gml", "kml", "geojson",
                          "geojsonl", "fgb", "parquet", "gdb", "tif", "tiff"};
  suffixes.removeAll(QFileInfo(path).suffix().toLower());
  return std::ranges::any_of(replace_suffixes(path, suffixes),
                             [](const QString& file) { return QFileInfo::exists(file); });
}

void validate_inputs_preserved(const Destination& destination, std::span<const DataSource> inputs) {
  if (const auto name = find_overlap(destination, inputs)) {
    throw InputError(
        tr("%1 would replace the input \"%2\". Choose another name, or add a layer to a GeoPackage with "
           "ogr:dbname='file.gpkg' table=\"name\" (geom).",
           destination.get_name(), *name));
  }
}

void validate_output_preserved(const Destination& destination, const Destination& other) {
  if (const auto name = find_overlap(destination, list_footprint(other))) {
    throw InputError(tr("%1 would replace %2: both are written to \"%3\". Give each output its own file or table.",
                        destination.get_name(), other.get_name(), *name));
  }
}

void validate_other_datasets_preserved(const Destination& destination) {
  // GDAL's messages about files that it cannot read are irrelevant here.
  const ScopedGdalErrorHandler ignored_errors;
  if (is_database_file(destination.get_target().file)) {
    if (!destination.is_database_table()) destination.throw_overwrite_error(tr("the database in that file"));
    return;
  }
  validate_not_component(destination);
  validate_own_components(destination);
  validate_no_other_layers(destination);
}

}  // namespace indicarta
