#pragma once

#include <memory>

#include <qgsabstractdatabaseproviderconnection.h>
#include <qgsdatasourceuri.h>

namespace indicarta {

/// A temporary name under which a PostgreSQL table is written before it replaces its target. The constructor and
/// commit() throw QgsException if they fail.
class StagedServerTable {
 public:
  /// `target_uri` is a URI of the provider "postgres".
  explicit StagedServerTable(const QString& target_uri);
  /// Drops the staged table unless it has been committed.
  ~StagedServerTable();
  StagedServerTable(const StagedServerTable&) = delete;
  StagedServerTable& operator=(const StagedServerTable&) = delete;

  /// Returns the destination of the staged table for Processing's sink.
  [[nodiscard]] QString get_identifier() const;
  /// Drops the target if it exists, and gives the staged table its name, in one transaction.
  void commit();

 private:
  [[nodiscard]] QString make_drop_statement(const QString& table) const;

  std::unique_ptr<QgsAbstractDatabaseProviderConnection> connection_;
  QgsDataSourceUri staged_uri_;
  QString target_table_;
  bool is_committed_ = false;
};

}  // namespace indicarta
