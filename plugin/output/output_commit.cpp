#include "plugin/output/output_commit.h"

#include <algorithm>
#include <utility>

#include "plugin/common/qt_strings.h"
#include "plugin/output/database_transaction.h"
#include "plugin/output/file_transaction.h"
#include "plugin/output/footprint.h"
#include "plugin/output/geopackage_usage.h"
#include "plugin/output/layer_metadata.h"
#include "plugin/output/sidecar_files.h"

namespace indicarta {
namespace {

/// The outputs that are written to one file. Only a database file can have several.
using FileGroup = std::vector<Destination*>;

std::vector<FileGroup> group_by_file(std::list<Destination>& destinations) {
  std::vector<FileGroup> groups;
  for (Destination& destination : destinations) {
    if (!destination.is_staged()) continue;
    const DataSource file{.file = destination.get_target().file};
    const auto has_same_file = [&](const FileGroup& group) { return file.overlaps(group.front()->get_target()); };
    const auto group = std::ranges::find_if(groups, has_same_file);
    (group != groups.end() ? *group : groups.emplace_back()).push_back(&destination);
  }
  return groups;
}

/// `first_index` is the index of the first output of `group` that is not yet in the file of `transaction`.
void add_tables(const FileGroup& group, std::size_t first_index, DatabaseTransaction& transaction) {
  for (std::size_t i = first_index; i < group.size(); ++i) transaction.replace_table(group[i]->prepare_staging());
  for (const Destination* destination : group) {
    transaction.annotate_table(destination->get_layer_name(), destination->get_annotations());
  }
}

void compress_staged_file(Destination& destination) {
  const QString path = destination.prepare_staging().file;
  const QString entry_path = "/vsizip/{" + path + ".zip}/" + QFileInfo(path).fileName();
  const ScopedGdalErrorHandler gdal_errors;
  const int status = CPLCopyFile(entry_path.toUtf8().constData(), path.toUtf8().constData());
  if (status != 0 || gdal_errors.has_error()) destination.throw_write_error(gdal_errors.get_first_error());
  QFile::remove(path);
}

/// Completes a new database file in the staging directory of the first output of `group`.
void assemble_new_database(const FileGroup& group) {
  Destination& first = *group.front();
  if (group.size() > 1 || !first.get_annotations().qml.isEmpty()) {
    DatabaseTransaction transaction(first.prepare_staging().file, first);
    add_tables(group, 1, transaction);
    transaction.commit();
  }
  if (first.is_zipped()) compress_staged_file(first);
}

/// Returns whether the file of `group` is replaced as a whole, in which case it completes the staged file. Otherwise
/// its tables have to be replaced in place.
bool prepare_whole_file(const FileGroup& group) {
  const Destination& first = *group.front();
  if (!first.is_database_table() && !first.is_zipped()) return true;
  const bool has_database = is_database_file(first.get_target().file);
  if (has_database && (group.size() > 1 || !has_only_table(first.get_target(), DatabaseTransaction::kStyleName)))
    return false;
  assemble_new_database(group);
  return !has_database || !may_be_in_use(first.get_target().file);
}

void install_staged_files(Destination& destination, FileTransaction& transaction) {
  const QFileInfoList staged_files = destination.list_staged_files();
  const QString& main_path = destination.get_target().file;
  // If the process is killed, a dataset may lack files, but it never mixes old and new ones.
  for (const QString& path : list_dataset_files(main_path)) {
    if (path != main_path || staged_files.size() > 1) transaction.remove_file(path, destination.get_backup_path(path));
  }
  for (const QFileInfo& file : staged_files) {
    const QString path = destination.get_final_path(file);
    transaction.install_file(file.filePath(), path, destination.get_backup_path(path));
  }
}

/// Replaces the file with the extension `suffix` beside `destination` by `text`, or removes it if `text` is empty.
/// Returns false if that file may belong to the user or to another dataset, and was therefore left unchanged.
bool replace_sidecar(Destination& destination, const QString& suffix, const QString& text,
                     std::span<const DataSource> inputs, FileTransaction& transaction) {
  const QString& dataset_path = destination.get_target().file;
  const DataSource sidecar{.file = replace_suffix(dataset_path, suffix)};
  const auto shares_sidecar = [&](const DataSource& input) {
    return !input.file.isEmpty() && !input.is_csv && sidecar.overlaps({.file = replace_suffix(input.file, suffix)});
  };
  const bool is_available = QFileInfo::exists(sidecar.file)
                                ? is_own_sidecar(sidecar.file, dataset_path)
                                : !has_homonymous_dataset(dataset_path) && std::ranges::none_of(inputs, shares_sidecar);
  if (!is_available) return false;
  if (text.isEmpty()) {
    transaction.remove_file(sidecar.file, destination.get_backup_path(sidecar.file));
    return true;
  }
  const QString staged_path = replace_suffix(destination.prepare_staging().file, suffix);
  destination.write_file(staged_path, sign_sidecar(text, dataset_path));
  transaction.install_file(staged_path, sidecar.file, destination.get_backup_path(sidecar.file));
  return true;
}

/// Replaces the sidecar files of a format that does not store its style or its metadata. Returns warnings.
std::vector<std::string> replace_sidecars(Destination& destination, std::span<const DataSource> inputs,
                                          FileTransaction& transaction) {
  const bool is_layer = destination.is_raster() || !destination.get_driver().isEmpty();
  if (!is_layer || destination.get_driver() == "GPKG" || destination.has_explicit_table()) return {};
  const auto& [qml, abstract] = destination.get_annotations();
  const std::array sidecars = {std::pair("qml", destination.is_database_table() ? QString() : qml),
                               std::pair("qmd", abstract.isEmpty() ? QString() : export_layer_metadata(abstract))};
  std::vector<std::string> warnings;
  for (const auto& [suffix, text] : sidecars) {
    if (replace_sidecar(destination, suffix, text, inputs, transaction) || text.isEmpty()) continue;
    warnings.push_back(tr(
        "\"%1\" was not written, because it was edited or belongs to another layer. Give %2 another name to store "
        "its own style and metadata.",
        from_qt(QFileInfo(replace_suffix(destination.get_target().file, suffix)).fileName()), destination.get_name()));
  }
  return warnings;
}

/// Makes the identifier of `destination` one that QGIS opens as its layer.
void update_identifier(Destination& destination) {
  const DataSource& target = destination.get_target();
  // A Shapefile without geometry has no .shp file.
  if (destination.get_driver() == "ESRI Shapefile" && !QFileInfo::exists(target.file)) {
    destination.set_identifier(replace_suffix(target.file, "dbf"));
  }
  if (!destination.is_database_table() || destination.has_explicit_table()) return;
  const ScopedGdalErrorHandler ignored_errors;
  const GdalDatasetPtr dataset = open_vector_dataset(target.file, GDAL_OF_RASTER, kDatabaseDrivers.data());
  const bool is_only_layer = dataset && !has_rasters(dataset.get()) &&
                             list_layer_names(dataset.get()) == QStringList{target.table} &&
                             target.table == QString::fromUtf8(OGR_L_GetName(GDALDatasetGetLayer(dataset.get(), 0)));
  if (!is_only_layer) destination.set_identifier(target.get_ogr_uri());
}

}  // namespace

std::vector<std::string> commit_outputs(std::list<Destination>& destinations, std::span<const DataSource> inputs) {
  std::vector<std::string> warnings;
  // The changes to files can be undone, so they precede every commit of a database.
  FileTransaction file_transaction;
  std::list<DatabaseTransaction> database_transactions;
  for (const FileGroup& group : group_by_file(destinations)) {
    Destination& first = *group.front();
    validate_other_datasets_preserved(first);
    try {
      if (prepare_whole_file(group)) {
        install_staged_files(first, file_transaction);
      } else {
        add_tables(group, 0, database_transactions.emplace_back(first.get_target().file, first));
      }
      warnings.append_range(replace_sidecars(first, inputs, file_transaction));
    } catch (const std::filesystem::filesystem_error& error) {
      first.throw_write_error(error.code().message());
    }
  }
  for (Destination& destination : destinations) destination.commit_server_table();
  for (DatabaseTransaction& transaction : database_transactions) transaction.commit();
  file_transaction.commit();
  database_transactions.clear();
  for (Destination& destination : destinations) {
    if (destination.is_staged()) update_identifier(destination);
  }
  return warnings;
}

}  // namespace indicarta
