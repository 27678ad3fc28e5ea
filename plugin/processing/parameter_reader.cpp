#include "plugin/processing/parameter_reader.h"

#include <QFile>
#include <algorithm>
#include <cmath>

#include <qgsexpression.h>
#include <qgsprocessingcontext.h>
#include <qgsprocessingparameters.h>
#include <qgsvariantutils.h>

#include "core/base/errors.h"
#include "plugin/common/field_lookup.h"
#include "plugin/common/qt_strings.h"
#include "plugin/processing/choice_parameter.h"
#include "plugin/processing/parameter_definitions.h"

namespace indicarta {
namespace {

bool is_list(const QVariant& value) {
  return value.userType() == QMetaType::QVariantList || value.userType() == QMetaType::QStringList;
}

bool is_unset(const QVariant& value) {
  if (is_list(value)) return value.toList().isEmpty();
  return QgsVariantUtils::isNull(value) || (value.userType() == QMetaType::QString && value.toString().isEmpty());
}

bool is_blank(const QStringList& cells) { return cells.join(QString()).trimmed().isEmpty(); }

/// Returns the items of a list, or splits any other value at `separator`.
QStringList split_items(const QVariant& value, QChar separator) {
  return is_list(value) ? value.toStringList() : value.toString().split(separator);
}

/// Returns `value` as text, with semicolons between the items of a list.
QString format_value(const QVariant& value) { return split_items(value, ';').join(';'); }

/// `expected` is a noun phrase that describes the valid values.
[[noreturn]] void throw_invalid_value(const Parameter& parameter, const QVariant& value, const std::string& expected) {
  throw InputError(
      tr("%1 must be %2; got \"%3\".", parameter.description.name, expected, make_excerpt(format_value(value))));
}

bool read_boolean(const Parameter& parameter, const QVariant& value) {
  const QString text = value.toString().trimmed().toLower();
  if (QStringList{"true", "1", "yes", "on"}.contains(text)) return true;
  if (QStringList{"false", "0", "no", "off"}.contains(text)) return false;
  throw_invalid_value(parameter, value, tr("true or false"));
}

double read_number(const Parameter& parameter, const QVariant& value) {
  const auto [min, max] = parameter.limits;
  bool is_number = false;
  const double number = value.toDouble(&is_number);
  const bool is_in_range = is_number && number >= min && number <= max;
  if (parameter.kind == Parameter::Kind::kInteger) {
    if (is_in_range && number == std::round(number)) return number;
    throw_invalid_value(parameter, value, tr("an integer from %1 to %2", min, max));
  }
  if (is_in_range) return number;
  throw_invalid_value(parameter, value, tr("a number from %1 to %2, with a point as its decimal separator", min, max));
}

std::string read_enum(const Parameter& parameter, const QVariant& value) {
  if (const std::optional<int> index = find_choice(parameter.choices, value)) return parameter.choices[*index].name;
  throw_invalid_value(parameter, value, tr("one of %1", format_choices(parameter)));
}

std::vector<std::string> read_enum_list(const Parameter& parameter, const QVariant& value) {
  std::vector<std::string> names;
  for (const QVariant& item : split_choices(value)) names.push_back(read_enum(parameter, item));
  return names;
}

/// The items of a list are whole names, and any other value may have several.
FieldRequest make_field_request(const QVariant& value) {
  if (!is_list(value)) return {.lists = {value.toString()}};
  FieldRequest request;
  for (const QString& item : value.toStringList()) {
    if (!item.trimmed().isEmpty()) request.names << item;
  }
  return request;
}

/// Returns the names as `fields` spells them.
std::vector<std::string> read_field_names(const Parameter& parameter, const QVariant& value, const QgsFields& fields) {
  std::vector<std::string> names;
  for (const QString& item : make_field_request(value).list_names(fields.names())) {
    const std::string name = from_qt(fields.at(find_field(fields, item)).name());
    if (std::ranges::contains(names, name)) {
      throw InputError(tr("%1 lists the field \"%2\" twice. List it once.", parameter.description.name, name));
    }
    names.push_back(name);
  }
  return names;
}

std::string read_field_name(const Parameter& parameter, const QVariant& value, const QgsFields& fields) {
  const std::vector<std::string> names = read_field_names(parameter, value, fields);
  if (names.size() != 1) throw_invalid_value(parameter, value, tr("the name of one field"));
  return names.front();
}

/// Returns the cells of a matrix in row-major order. A script may pass a list of rows instead of Processing's flat
/// list.
QStringList flatten_matrix(const QVariant& value) {
  if (!is_list(value)) return split_items(value, ',');
  QStringList cells;
  for (const QVariant& item : value.toList()) {
    cells << (is_list(item) ? item.toStringList() : QStringList{item.toString()});
  }
  return cells;
}

/// Returns the trimmed cells of the non-blank rows in row-major order.
std::vector<std::string> read_matrix(const Parameter& parameter, const QVariant& value) {
  const QStringList cells = flatten_matrix(value);
  if (is_blank(cells)) return {};
  const int column_count = static_cast<int>(parameter.column_headers.size());
  if (cells.size() % column_count != 0) {
    throw_invalid_value(parameter, cells.join(','),
                        tr("rows of %1 values (%2), with commas between all values", column_count,
                           join_truncated(parameter.column_headers)));
  }
  std::vector<std::string> trimmed_cells;
  for (int row_start = 0; row_start < cells.size(); row_start += column_count) {
    const QStringList row = cells.mid(row_start, column_count);
    if (is_blank(row)) continue;
    for (const QString& cell : row) trimmed_cells.push_back(from_qt(cell.trimmed()));
  }
  return trimmed_cells;
}

/// Returns the extent in the CRS of `input`.
Box read_extent(const Parameter& parameter, const QgsProcessingParameterDefinition& definition, const QVariant& value,
                const QgsFeatureSource& input, QgsProcessingContext& context) {
  const QgsRectangle extent =
      QgsProcessingParameters::parameterAsExtent(&definition, value, context, input.sourceCrs());
  if (extent.isEmpty() || !extent.isFinite()) {
    throw_invalid_value(parameter, value, tr("a rectangle, as in xmin,xmax,ymin,ymax"));
  }
  return {.low = {extent.xMinimum(), extent.yMinimum()}, .high = {extent.xMaximum(), extent.yMaximum()}};
}

/// `parameter.limits.max` is the maximum file size in bytes.
std::string read_file_contents(const Parameter& parameter, const QString& path) {
  QFile file(path);
  if (!QFileInfo(path).isFile() || !file.open(QIODevice::ReadOnly)) {
    throw InputError(tr("The file \"%1\" (%2) cannot be read. Check that it exists, and that you have read permission.",
                        from_qt(path), parameter.description.name));
  }
  constexpr double kBytesPerMegabyte = 1e6;
  const auto file_bytes = static_cast<double>(file.size());
  if (file_bytes > parameter.limits.max) {
    throw InputError(tr("The file \"%1\" (%2) has %3 MB, but the limit is %4 MB. Check that it is the right file.",
                        from_qt(path), parameter.description.name, file_bytes / kBytesPerMegabyte,
                        parameter.limits.max / kBytesPerMegabyte));
  }
  return file.readAll().toStdString();
}

/// Evaluates a data-defined value. QGIS returns NULL for every failure, which would select the default.
QVariant evaluate_property(const Parameter& parameter, const QgsProperty& property,
                           const QgsExpressionContext& context) {
  if (!property.isActive()) return {};
  if (property.propertyType() == Qgis::PropertyType::Static) return property.staticValue();
  QgsExpression expression(property.asExpression());
  const auto throw_error = [&](const std::string& cause) {
    throw InputError(tr("%1 is the expression \"%2\", which cannot be evaluated: %3. Correct it, or give a value.",
                        parameter.description.name, make_excerpt(expression.expression()), cause));
  };
  if (expression.hasParserError()) throw_error(from_qt(expression.parserErrorString().simplified()));
  const QVariant value = expression.evaluate(&context);
  if (expression.hasEvalError()) throw_error(from_qt(expression.evalErrorString().simplified()));
  if (!QgsVariantUtils::isNull(value)) return value;
  for (const QString& variable : expression.referencedVariables()) {
    if (!context.hasVariable(variable)) throw_error(tr("there is no variable @%1", from_qt(variable)));
  }
  if (!expression.referencedColumns().isEmpty())
    throw_error(tr("it has one value for the whole run, so it cannot use a field"));
  return value;
}

}  // namespace

FieldRequest read_field_request(const std::vector<Parameter>& declarations, const QVariantMap& parameters,
                                const QgsProcessingContext& context) {
  FieldRequest request;
  for (const Parameter& parameter : declarations) {
    if (parameter.kind != Parameter::Kind::kField && parameter.kind != Parameter::Kind::kFields) continue;
    QVariant value = parameters.value(to_qt(parameter.description.name));
    if (value.userType() == qMetaTypeId<QgsProperty>()) {
      value = evaluate_property(parameter, value.value<QgsProperty>(), context.expressionContext());
    }
    if (!is_unset(value)) request.append(make_field_request(value));
  }
  return request;
}

ParameterValue read_parameter_value(const Parameter& parameter, const QgsProcessingParameterDefinition& definition,
                                    QVariant value, const QgsFeatureSource* input, QgsProcessingContext& context) {
  using enum Parameter::Kind;
  if (value.userType() == qMetaTypeId<QgsProperty>()) {
    value = evaluate_property(parameter, value.value<QgsProperty>(), context.expressionContext());
  }
  if (is_unset(value)) {
    const bool has_default = !std::holds_alternative<std::monostate>(parameter.default_value);
    if (parameter.optional || has_default) return parameter.default_value;
    throw InputError(tr("%1 needs a value.", parameter.description.name));
  }
  switch (parameter.kind) {
    case kBoolean:
      return read_boolean(parameter, value);
    case kInteger:
    case kReal:
      return read_number(parameter, value);
    case kText:
      return from_qt(format_value(value));
    case kEnum:
      if (parameter.allows_multiple) return read_enum_list(parameter, value);
      return read_enum(parameter, value);
    case kField:
      return read_field_name(parameter, value, input->fields());
    case kFields:
      return read_field_names(parameter, value, input->fields());
    case kMatrix:
      return read_matrix(parameter, value);
    case kExtent:
      return read_extent(parameter, definition, value, *input, context);
    case kFile:
      return read_file_contents(parameter, value.toString());
    case kTable:
      // prepare_inputs() opens the table, and replaces this by its name.
      return std::string();
    case kTableOutput:
    case kFileOutput:
      break;
  }
  return {};
}

}  // namespace indicarta
