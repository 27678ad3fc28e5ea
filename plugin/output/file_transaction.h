#pragma once

#include <QString>
#include <filesystem>
#include <vector>

namespace indicarta {

/// A sequence of changes to files and directories, which is undone unless it is committed. Each change keeps the old
/// file at `backup_path`, on the same file system, and throws std::filesystem::filesystem_error if it fails.
class FileTransaction {
 public:
  FileTransaction() = default;
  ~FileTransaction();
  FileTransaction(const FileTransaction&) = delete;
  FileTransaction& operator=(const FileTransaction&) = delete;

  /// Removes `path` if it exists.
  void remove_file(const QString& path, const QString& backup_path);
  /// Moves `new_path` to `path`. The replacement of a file is atomic if the file system has hard links.
  void install_file(const QString& new_path, const QString& path, const QString& backup_path);
  /// Copies the file `path`, which the caller is about to modify in place.
  void back_up_file(const QString& path, const QString& backup_path);
  /// Makes the changes permanent, and deletes the backups.
  void commit();

 private:
  struct Change {
    std::filesystem::path path;
    /// This is empty if `path` did not exist.
    std::filesystem::path backup_path;
  };

  std::vector<Change> changes_;
};

}  // namespace indicarta
