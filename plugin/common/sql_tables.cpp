#include "plugin/common/sql_tables.h"

#include <QRegularExpression>
#include <QStringList>

namespace indicarta {
namespace {

/// Returns the quoted texts, words and other characters of `sql`, without its comments. Words are in lower case.
QStringList split_into_tokens(const QString& sql) {
  static const QRegularExpression kTokenPattern(
      R"re(--[^\n]*|/\*.*?\*/|((?:"[^"]*")+|(?:'[^']*')+|(?:`[^`]*`)+|\[[^\]]*\])|([\w$]+|\S))re",
      QRegularExpression::DotMatchesEverythingOption | QRegularExpression::UseUnicodePropertiesOption);
  QStringList tokens;
  for (auto matches = kTokenPattern.globalMatch(sql); matches.hasNext();) {
    const QRegularExpressionMatch match = matches.next();
    const QString token = match.captured(1) + match.captured(2).toLower();
    if (!token.isEmpty()) tokens << token;
  }
  return tokens;
}

QString remove_quotes(const QString& token) {
  if (token.size() < 2 || !QString("\"'`[").contains(token.front())) return token;
  return token.mid(1, token.size() - 2).replace(QString(2, token.back()), token.right(1));
}

}  // namespace

std::vector<SqlTableName> find_sql_tables(const QString& sql) {
  const QStringList clause_keywords = {"select", "with",   "values", "where", "group",
                                       "having", "window", "order",  "limit"};
  const QStringList tokens = split_into_tokens(sql);
  std::vector<SqlTableName> names;
  // There is one element for each level of parentheses.
  std::vector<bool> is_in_from_clause = {false};
  bool expects_table = false;
  for (int i = 0; i < tokens.size(); ++i) {
    const QString& token = tokens[i];
    if (token == "(") {
      is_in_from_clause.push_back(expects_table);
    } else if (token == ")") {
      if (is_in_from_clause.size() > 1) is_in_from_clause.pop_back();
      expects_table = false;
    } else if (token == ",") {
      expects_table = is_in_from_clause.back();
    } else if (token == "from" || token == "join" || clause_keywords.contains(token)) {
      expects_table = !clause_keywords.contains(token);
      is_in_from_clause.back() = expects_table;
    } else if (token == "table" || token == "in") {
      // PostgreSQL has the query "TABLE name", and SQLite has the condition "value IN name".
      expects_table = tokens.value(i + 1) != "(";
    } else if (expects_table && token != "only" && token != "lateral") {
      SqlTableName name{.table = remove_quotes(token)};
      for (; tokens.value(i + 1) == "."; i += 2) {
        name = {.schema = name.table, .table = remove_quotes(tokens.value(i + 2))};
      }
      names.push_back(name);
      expects_table = false;
    }
  }
  return names;
}

}  // namespace indicarta
