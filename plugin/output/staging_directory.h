#pragma once

#include <QDir>
#include <QLockFile>
#include <optional>

namespace indicarta {

/// A hidden directory in which an output is written before it replaces its target. It is beside the target, because
/// renaming works only within one file system. A lock file shows that its process is alive.
class StagingDirectory {
 public:
  /// Also removes the staging directories that killed processes have left beside `target_path`.
  explicit StagingDirectory(const QString& target_path);
  /// Removes the directory, unless it contains a backup that could not be restored.
  ~StagingDirectory();
  StagingDirectory(const StagingDirectory&) = delete;
  StagingDirectory& operator=(const StagingDirectory&) = delete;

  [[nodiscard]] bool is_valid() const { return is_valid_; }
  /// Returns the directory of the new files.
  [[nodiscard]] QDir get_output_directory() const;
  /// Returns the directory that holds the old files while they are being replaced.
  [[nodiscard]] QDir get_backup_directory() const;

 private:
  QDir directory_;
  std::optional<QLockFile> lock_;
  bool is_valid_ = false;
};

}  // namespace indicarta
