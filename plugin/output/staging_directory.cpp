#include "plugin/output/staging_directory.h"

#include <QTemporaryDir>

namespace indicarta {
namespace {

constexpr auto kNamePrefix = ".partial-indicarta-";
constexpr auto kLockName = "lock";
constexpr auto kOutputName = "new";
constexpr auto kBackupName = "old";

/// Unlike QLockFile's default, this treats a lock as stale only if its process has ended, however old it is.
bool try_lock(QLockFile& lock) {
  lock.setStaleLockTime(0);
  return lock.tryLock(0);
}

void remove_directory(const QString& path, QLockFile& lock) {
  const QDir directory(path);
  QDir(directory.filePath(kOutputName)).removeRecursively();
  directory.rmdir(kBackupName);
  lock.unlock();
  QDir().rmdir(path);
}

void remove_stale_directories(const QFileInfo& target) {
  const auto filters = QDir::Dirs | QDir::Hidden | QDir::NoSymLinks;
  for (const QFileInfo& entry : target.absoluteDir().entryInfoList({QString(kNamePrefix) + '*'}, filters)) {
    const QDir directory(entry.filePath());
    QDir backups(directory.filePath(kBackupName));
    // The backup of another output may be its only complete copy.
    if (!backups.isEmpty() && !backups.exists(target.fileName())) continue;
    QLockFile lock(directory.filePath(kLockName));
    // A process may be killed before it has written its id. The removal fails if the process still has the file open.
    if (QFileInfo(directory.filePath(kLockName)).size() == 0) lock.removeStaleLockFile();
    if (!try_lock(lock)) continue;
    backups.removeRecursively();
    remove_directory(directory.path(), lock);
  }
}

}  // namespace

StagingDirectory::StagingDirectory(const QString& target_path) {
  const QFileInfo target(target_path);
  remove_stale_directories(target);
  // Another run may take the new directory for a stale one before it is locked.
  constexpr int kMaxAttemptCount = 3;
  for (int attempt = 0; attempt < kMaxAttemptCount && !is_valid_; ++attempt) {
    QTemporaryDir directory(target.absoluteDir().filePath(QString(kNamePrefix) + "XXXXXX"));
    if (!directory.isValid()) return;
    directory_.setPath(directory.path());
    lock_.emplace(directory_.filePath(kLockName));
    is_valid_ = try_lock(*lock_) && directory_.mkdir(kOutputName) && directory_.mkdir(kBackupName);
    directory.setAutoRemove(!is_valid_);
  }
}

StagingDirectory::~StagingDirectory() {
  if (is_valid_) remove_directory(directory_.path(), *lock_);
}

QDir StagingDirectory::get_output_directory() const { return {directory_.filePath(kOutputName)}; }

QDir StagingDirectory::get_backup_directory() const { return {directory_.filePath(kBackupName)}; }

}  // namespace indicarta
