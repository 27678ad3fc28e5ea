#include "plugin/output/file_transaction.h"

#include <ranges>

#include "plugin/common/qt_strings.h"

namespace indicarta {

namespace fs = std::filesystem;

FileTransaction::~FileTransaction() {
  for (const Change& change : changes_ | std::views::reverse) {
    std::error_code error;
    if (change.backup_path.empty()) {
      fs::remove_all(change.path, error);
      continue;
    }
    fs::rename(change.backup_path, change.path, error);
    // Renaming does nothing if both paths are links to one file.
    if (!error) fs::remove(change.backup_path, error);
  }
}

void FileTransaction::remove_file(const QString& path, const QString& backup_path) {
  const Change change{.path = to_filesystem_path(path), .backup_path = to_filesystem_path(backup_path)};
  // Unlike exists(), this overload also accepts a path that is too long to exist.
  std::error_code ignored_error;
  if (!fs::exists(fs::symlink_status(change.path, ignored_error))) return;
  fs::rename(change.path, change.backup_path);
  changes_.push_back(change);
}

void FileTransaction::install_file(const QString& new_path, const QString& path, const QString& backup_path) {
  const Change change{.path = to_filesystem_path(path), .backup_path = to_filesystem_path(backup_path)};
  std::error_code link_error;
  fs::create_hard_link(change.path, change.backup_path, link_error);
  if (link_error) {
    remove_file(path, backup_path);
  } else {
    changes_.push_back(change);
  }
  if (fs::exists(change.backup_path)) {
    // Some file systems have no permissions.
    std::error_code ignored_error;
    fs::permissions(to_filesystem_path(new_path), fs::status(change.backup_path).permissions(), ignored_error);
  }
  fs::rename(to_filesystem_path(new_path), change.path);
  if (link_error) changes_.push_back({.path = change.path});
}

void FileTransaction::back_up_file(const QString& path, const QString& backup_path) {
  const Change change{.path = to_filesystem_path(path), .backup_path = to_filesystem_path(backup_path)};
  try {
    fs::copy_file(change.path, change.backup_path);
  } catch (const fs::filesystem_error&) {
    fs::remove(change.backup_path);
    throw;
  }
  changes_.push_back(change);
}

void FileTransaction::commit() {
  std::error_code ignored_error;
  for (const Change& change : changes_) {
    if (!change.backup_path.empty()) fs::remove_all(change.backup_path, ignored_error);
  }
  changes_.clear();
}

}  // namespace indicarta
