// Tests how a run uses Processing's expressions, its thread limits and the layer's field aliases.
#include "plugin/processing/processing_run.h"

#include <qgsapplication.h>
#include <qgsexpressioncontextutils.h>
#include <qgsprocessingregistry.h>
#include <qgssettings.h>

#include "core/base/errors.h"
#include "plugin/common/qt_strings.h"
#include "plugin/processing/parameter_reader.h"
#include "tests/support/small_layer.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::ThrowsMessage;

/// Reads `property` as an integer parameter whose default is 5, where the variable @count is 7.
double read_property(const QgsProperty& property) {
  const Parameter parameter{
      .description = {.name = "NEAREST"}, .kind = Parameter::Kind::kInteger, .default_value = 5.0};
  QgsProcessingContext context;
  context.expressionContext().appendScope(new QgsExpressionContextScope());
  context.expressionContext().lastScope()->setVariable("count", 7);
  return std::get<double>(read_parameter_value(parameter, QgsProcessingParameterNumber("NEAREST"),
                                               QVariant::fromValue(property), nullptr, context));
}

TEST(DataDefinedValue, IsEvaluated) {
  EXPECT_EQ(read_property(QgsProperty::fromExpression("@count + 1")), 8);
  EXPECT_EQ(read_property(QgsProperty::fromExpression("coalesce(@absent, 2)")), 2);
  EXPECT_EQ(read_property(QgsProperty::fromExpression("if(@count > 9, 3, NULL)")), 5);
}

TEST(DataDefinedValue, ThrowsIfItCannotBeEvaluated) {
  for (const QgsProperty& property : {QgsProperty::fromExpression("1+"), QgsProperty::fromExpression("@absent + 1"),
                                      QgsProperty::fromExpression("to_int('x')"), QgsProperty::fromField("absent")}) {
    EXPECT_THAT([&] { read_property(property); }, ThrowsMessage<InputError>(HasSubstr("cannot be evaluated")))
        << from_qt(property.asExpression());
  }
}

TEST(ThreadCount, FollowsParameterThenRunLimitThenProcessingSetting) {
  const QString key = "Processing/Configuration/MAX_THREADS";
  QgsProcessingContext context;
  QgsSettings().setValue(key, 1);
  EXPECT_EQ(select_thread_count({}, context), 1);
  const int run_limit = context.maximumThreads() + 1;
  context.setMaximumThreads(run_limit);
  EXPECT_EQ(select_thread_count({}, context), run_limit);
  EXPECT_EQ(select_thread_count(5.0, context), 5);
  QgsSettings().remove(key);
}

TEST(FieldAlias, LabelsReportButNotOutputFields) {
  QgsVectorLayer layer(to_qt(write_temp_layer(make_small_layer())));
  layer.setFieldAlias(layer.fields().indexOf("a"), "Poverty <rate>");
  const std::string report_path = make_temp_path("report.html");
  const std::string output_path = make_temp_path("output.gpkg");
  const QVariantMap parameters = {{"INPUT", QVariant::fromValue(&layer)},
                                  {"FIELDS", "a;b"},
                                  {"OUTPUT", to_qt(output_path)},
                                  {"OUTPUT_HTML_FILE", to_qt(report_path)}};
  QgsProcessingContext context;
  QgsProcessingFeedback feedback(/*logFeedback=*/false);
  QgsApplication::processingRegistry()->algorithmById("indicarta:compositeindex")->run(parameters, context, &feedback);
  EXPECT_THAT(read_file(report_path), AllOf(HasSubstr("Poverty &lt;rate&gt;"), Not(HasSubstr(">a<"))));
  EXPECT_TRUE(read_layer(output_path).has_field("c_a"));
}

}  // namespace
}  // namespace indicarta::testing
