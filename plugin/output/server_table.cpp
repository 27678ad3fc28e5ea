#include "plugin/output/server_table.h"

#include <QUuid>

#include <qgsmessagelog.h>
#include <qgsprocessingutils.h>
#include <qgsprovidermetadata.h>
#include <qgsproviderregistry.h>

#include "plugin/common/qt_strings.h"

namespace indicarta {
namespace {

constexpr auto kProvider = "postgres";

QString quote_name(QString name) { return '"' + name.replace('"', "\"\"") + '"'; }

}  // namespace

StagedServerTable::StagedServerTable(const QString& target_uri)
    : staged_uri_(target_uri), target_table_(staged_uri_.table()) {
  QgsProviderMetadata& provider = *QgsProviderRegistry::instance()->providerMetadata(kProvider);
  connection_.reset(static_cast<QgsAbstractDatabaseProviderConnection*>(provider.createConnection(target_uri, {})));
  // Without a schema, DROP TABLE would find a table anywhere on the search path.
  const QString default_schema = connection_->executeSql("SELECT current_schema()").value(0).value(0).toString();
  if (staged_uri_.schema().isEmpty()) staged_uri_.setSchema(default_schema);
  staged_uri_.setTable("indicarta_" + QUuid::createUuid().toString(QUuid::Id128));
}

StagedServerTable::~StagedServerTable() {
  if (is_committed_) return;
  try {
    connection_->executeSql(make_drop_statement(staged_uri_.table()));
  } catch (const QgsException&) {
    QgsMessageLog::logMessage(to_qt(tr("The temporary table %1 could not be dropped.", from_qt(staged_uri_.table()))));
  }
}

QString StagedServerTable::get_identifier() const {
  return QgsProcessingUtils::encodeProviderKeyAndUri(kProvider, staged_uri_.uri(/*expandAuthConfig=*/false));
}

QString StagedServerTable::make_drop_statement(const QString& table) const {
  return "DROP TABLE IF EXISTS " + quote_name(staged_uri_.schema()) + '.' + quote_name(table);
}

void StagedServerTable::commit() {
  // PostgreSQL runs the statements of one query in one transaction.
  connection_->executeSql(make_drop_statement(target_table_) + "; ALTER TABLE " + quote_name(staged_uri_.schema()) +
                          '.' + quote_name(staged_uri_.table()) + " RENAME TO " + quote_name(target_table_));
  is_committed_ = true;
}

}  // namespace indicarta
