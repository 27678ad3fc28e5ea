// Tests that tables as statistical offices publish them give the result of the clean table.
#include <filesystem>
#include <format>
#include <fstream>

#include <qgsapplication.h>
#include <qgsprocessingalgorithm.h>
#include <qgsprocessingfeedback.h>
#include <qgsprocessingregistry.h>
#include <qgsproject.h>
#include <qgsvectorlayer.h>

#include "plugin/common/gdal_handles.h"
#include "plugin/common/qt_strings.h"
#include "tests/support/small_layer.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::string kRows = "01001;1,5;2\n01002;2,5;1\n01003;4;5\n01004;3;7\n";
const Vector kFirstValues{{1.5, 2.5, 4, 3}};

/// Expects the unstandardized scores of the four rows of kRows, with `first_values` as their first numeric field.
RunResult expect_clean_result(const std::string& input, Arguments arguments = {},
                              const Vector& first_values = kFirstValues) {
  Layer clean = make_grid_layer(4, 1);
  clean.set_field("a", first_values);
  clean.set_field("b", Vector{{2, 1, 5, 7}});
  const Layer expected =
      run_algorithm("pca", make_small_layer_arguments({{"STANDARDIZE", "false"}}, clean)).read_output_layer();
  arguments.insert({{"INPUT", input}, {"FIELDS", "a;b"}, {"STANDARDIZE", "false"}});
  RunResult result = run_algorithm("pca", arguments);
  const Layer output = result.read_output_layer();
  EXPECT_EQ(output.size(), 4);
  if (output.size() == 4) {
    EXPECT_EQ(max_abs_difference(output.get_numbers("score1"), expected.get_numbers("score1")), 0);
  }
  return result;
}

std::string write_csv(const std::string& contents) { return write_temp_file(contents, "t.csv"); }

std::string get_pca_error(const std::string& input, const std::string& fields = "a;b") {
  return get_error_message("pca", {{"INPUT", input}, {"FIELDS", fields}});
}

/// Writes a sheet for each element of `sheets`, which has a name and rows like those of kRows. Every cell is text.
std::string write_workbook(const std::vector<std::pair<std::string, std::string>>& sheets,
                           const char* driver = "XLSX") {
  const std::string path = make_temp_path("t." + from_qt(QString(driver).toLower()));
  const GdalDatasetPtr dataset(GDALCreate(GDALGetDriverByName(driver), path.c_str(), 0, 0, 0, GDT_Unknown, nullptr));
  for (const auto& [name, rows] : sheets) {
    OGRLayerH layer = GDALDatasetCreateLayer(dataset.get(), name.c_str(), nullptr, wkbNone, nullptr);
    // GDAL writes no header row for fields that have its generated names.
    for (const char* field : {"Field1", "Field2", "Field3"}) {
      OGR_L_CreateField(layer, OgrFieldDefinitionPtr(OGR_Fld_Create(field, OFTString)).get(), 1);
    }
    for (const QString& row : to_qt(rows).replace(',', '.').trimmed().split('\n')) {
      const OgrFeaturePtr feature(OGR_F_Create(OGR_L_GetLayerDefn(layer)));
      const QStringList cells = row.split(';');
      for (int i = 0; i < cells.size(); ++i) {
        if (!cells[i].isEmpty()) OGR_F_SetFieldString(feature.get(), i, cells[i].toUtf8().constData());
      }
      EXPECT_EQ(OGR_L_CreateFeature(layer, feature.get()), OGRERR_NONE);
    }
  }
  return path;
}

TEST(TableFile, IgnoresTitlesLabelsAndNotes) {
  const std::string header = "code;a;b\n";
  const std::vector<std::string> files = {
      "Tabelle: 99-01\nStichtag 31.12., Kreise;;\n;;\n" + header + kRows + "______\n© Amt, 2026\nStand: 1.1.2026\n",
      "\n\n" + header + kRows,
      "sep=;\n" + header + kRows,
      ";Group;Group\n" + header + kRows + "\nProvisional\n",
      header + "Geography;Estimate!!Income;Estimate!!Degree\n" + kRows,
      header + ";%;EUR\n;2023;2023\n" + kRows + ";;\n",
      header + kRows + "Source: census; 2020; 2021\n",
      header + kRows + "Source: a; b; c; d; e\n",
  };
  for (const std::string& contents : files) {
    SCOPED_TRACE(contents);
    const Layer output = expect_clean_result(write_csv(contents)).read_output_layer();
    EXPECT_THAT(output.get_texts("code"), ElementsAre("01001", "01002", "01003", "01004"));
  }
}

TEST(TableFile, FindsNamesWithYearsCommasAndSemicolons) {
  expect_clean_result(write_csv("Source;WDI;\n\ncode;2019;2020\n" + kRows), {{"FIELDS", "2019;2020"}});
  expect_clean_result(write_csv("code;a, in %, net;b, c, d\n" + kRows), {{"FIELDS", "a, in %, net;b, c, d"}});
  expect_clean_result(write_csv("code;\"a;2023;[%]\";\"b;2023\"\n" + kRows), {{"FIELDS", "a;2023;[%];b;2023"}});
}

TEST(TableFile, KeepsUnitsWithoutValues) {
  for (const std::string row : {"Ulm;..;..\n", "Ulm;;\n", "Bonaire, Sint Eustatius and Saba;;\n"}) {
    const std::string input = write_csv(std::format("code;a;b\n{0}{1}{0}", row, kRows));
    const RunResult result = run_algorithm("pca", {{"INPUT", input}, {"FIELDS", "a;b"}, {"NODATA", ".."}});
    EXPECT_EQ(result.get_number("SKIPPED"), 2) << row;
  }
  EXPECT_THAT(get_pca_error(write_csv("code;a;b\n2A;missing;missing\n" + kRows)), HasSubstr("NODATA=\"missing\""));
}

TEST(TableFile, GivesRowNumbersOfFile) {
  for (const std::string top : {"Title\n\ncode;a;b\n", "code;a;b\n;%;%\n\n", "code;a;b\n\n\n"}) {
    EXPECT_THAT(get_pca_error(write_csv(std::format("{}{}01005;x;3\n", top, kRows))), HasSubstr("\"x\" (in row 8)"))
        << top;
  }
  EXPECT_THAT(get_pca_error(write_workbook({{"Data", "Title\n\ncode;a;b\n" + kRows + "01005;x;3"}})),
              HasSubstr("\"x\" (in row 8)"));
}

TEST(TableFile, ListsRealFieldsIfOneIsUnknown) {
  EXPECT_THAT(get_pca_error(write_csv("Title\ncode;a;b\n" + kRows), "a;c"), HasSubstr("Its fields are: code, a"));
}

TEST(TableFile, ThrowsOnRepeatedHeaderOrName) {
  const std::string table = "Title\ncode;a;b\n" + kRows;
  EXPECT_THAT(get_pca_error(write_csv(table + table)), AllOf(HasSubstr("row 2,"), HasSubstr("row 8,")));
  for (const std::string title : {"", "Title\n"}) {
    EXPECT_THAT(get_pca_error(write_csv(std::format("{}a;a;b\n{}", title, kRows))), HasSubstr("Several columns"));
  }
}

TEST(TableFile, ThrowsOnExcessValueBelowTitleOrBeforeTrailingSeparator) {
  EXPECT_THAT(get_pca_error(write_csv("Title\na,b\n1,2\n2,5,1\n4,5\n")), HasSubstr("Row 4 of"));
  EXPECT_THAT(get_pca_error(write_csv("a,b,\n1,2,\n2,5,1,\n4,5,\n")), HasSubstr("Row 3 of"));
}

TEST(TableFile, FindsSheetAndRestoresNumericTypes) {
  for (const char* driver : {"XLSX", "ODS"}) {
    const std::string input =
        write_workbook({{"Notes", "a;b\nRate;Count"}, {"Data", "Title\n\ncode;a;b\n" + kRows + "\nNotes"}}, driver);
    const Layer output = expect_clean_result(input).read_output_layer();
    EXPECT_EQ(output.at(0, "code"), Cell("01001"));
    EXPECT_EQ(output.at(0, "a"), Cell(1.5));
  }
}

TEST(TableFile, ThrowsOnSeveralSheetsUnlessOneIsChosen) {
  const std::string input = write_workbook({{"2023", "code;a;b\nx;1;2\ny;2;1"}, {"2024", "code;a;b\n" + kRows}});
  EXPECT_THAT(get_pca_error(input), AllOf(HasSubstr("\"2023\""), HasSubstr("\"2024\""), HasSubstr("layername")));
  expect_clean_result(input + "|layername=2024");
}

TEST(TableFile, ReadsCrsOfWktColumn) {
  const std::string input = write_csv("Title\nWKT;a;b\nPOINT (0 0);1;2\nPOINT (1 0);2;1\nPOINT (3 0);4;5\n");
  std::ofstream(std::filesystem::path(input).replace_extension(".prj"))
      << from_qt(QgsCoordinateReferenceSystem("EPSG:3035").toWkt());
  EXPECT_EQ(run_algorithm("pca", {{"INPUT", input}, {"FIELDS", "a;b"}}).read_output_layer().crs, "EPSG:3035");
}

TEST(TableFile, ThrowsIfFilterWouldBeLost) {
  EXPECT_THAT(get_pca_error(write_csv("Title;of;table\ncode;a;b\n" + kRows) + "|subset=Title <> '01001'"),
              HasSubstr("has a filter"));
}

std::string make_delimited_text_uri(const std::string& contents, const std::string& options = "&delimiter=;") {
  return "delimitedtext://file://" + write_csv(contents) + "?type=csv&geomType=none" + options;
}

TEST(DelimitedText, AppliesDecimalRulesToConvertedFields) {
  const std::string contents = "code;a;b\nw;25.363;2\nx;610;1\ny;1.500;5\nz;3;7\n";
  const Vector expected{{25363, 610, 1500, 3}};
  EXPECT_THAT(get_pca_error(make_delimited_text_uri(contents)), HasSubstr("\"25.363\" (in row 2) is 25.363 with"));
  const RunResult result = expect_clean_result(make_delimited_text_uri(contents), {{"DECIMAL", "comma"}}, expected);
  EXPECT_EQ(max_abs_difference(result.read_output_layer().get_numbers("a"), expected), 0);
  expect_clean_result(make_delimited_text_uri(contents + "v;9.999;8\n", "&delimiter=;&decimalPoint=,&subset=b%3C8"), {},
                      expected);
  expect_clean_result(make_delimited_text_uri("code;a;b\nw;1.5;2\nx;2.5;1\ny;4;5\nz;3;7\n"));
}

TEST(DelimitedText, ThrowsOnExcessValue) {
  EXPECT_THAT(get_pca_error(make_delimited_text_uri("a,b\n1,2\n2,5,1\n4,5\n", "")), HasSubstr("Row 3 of"));
}

TEST(DelimitedText, FindsHeader) { expect_clean_result(make_delimited_text_uri("Title\ncode;a;b\n" + kRows)); }

/// Runs a PCA of the fields a and b on `input`, and returns the count of rows used, or 0 if the run fails.
int count_used_rows(const QVariant& input, QString& log) {
  QgsProcessingContext context;
  context.setProject(QgsProject::instance());
  QgsProcessingFeedback feedback;
  const QVariantMap parameters = {{"INPUT", input}, {"FIELDS", "a;b"}, {"OUTPUT", to_qt(make_temp_path("o.gpkg"))}};
  const QVariantMap outputs =
      QgsApplication::processingRegistry()->algorithmById("indicarta:pca")->run(parameters, context, &feedback);
  log = feedback.textLog();
  return outputs.value("USED").toInt();
}

TEST(TableSource, HonorsGeometryCheckOfInput) {
  Layer layer = make_small_layer();
  layer.wkt[2] = "POLYGON ((0 0,1 1,1 0,0 1,0 0))";
  QgsProcessingFeatureSourceDefinition input(to_qt(write_temp_layer(layer)));
  QString log;
  EXPECT_EQ(count_used_rows(input, log), 6);
  input.flags = Qgis::ProcessingFeatureSourceDefinitionFlag::OverrideDefaultGeometryCheck;
  input.geometryCheck = Qgis::InvalidGeometryCheck::SkipInvalid;
  EXPECT_EQ(count_used_rows(input, log), 5);
  EXPECT_THAT(from_qt(log), HasSubstr("1 feature with invalid geometry was skipped"));
  input.geometryCheck = Qgis::InvalidGeometryCheck::AbortOnInvalid;
  EXPECT_EQ(count_used_rows(input, log), 0);
  EXPECT_THAT(from_qt(log), HasSubstr("feature 3 is invalid"));
}

TEST(TableSource, ReadsLoadedFileAgainOnlyWithoutSelection) {
  auto* layer = new QgsVectorLayer(to_qt(write_csv("Title;of;table\ncode;a;b\n" + kRows)), "table");
  QgsProject::instance()->addMapLayer(layer);
  layer->selectByIds({2, 3, 4});
  QString log;
  EXPECT_EQ(count_used_rows(layer->id(), log), 4);
  EXPECT_EQ(count_used_rows(QgsProcessingFeatureSourceDefinition(layer->id(), /*selectedFeaturesOnly=*/true), log), 0);
  EXPECT_THAT(from_qt(log), HasSubstr("has a selection"));
  QgsProject::instance()->removeMapLayer(layer);
}

TEST(TableSource, ReadsVirtualFieldWhoseFilterGdalRejects) {
  auto* lookup = new QgsVectorLayer(to_qt(write_csv("key,value\n1,2\n2,1\n3,5\n4,5\n5,6\n6,9\n")), "lookup");
  QgsProject::instance()->addMapLayer(lookup);
  Layer data = make_grid_layer(3, 2);
  data.set_field("a", Vector{{1, 2, 4, 3, 7, 5}});
  auto* layer = new QgsVectorLayer(to_qt(write_temp_layer(data)), "areas");
  QgsProject::instance()->addMapLayer(layer);
  // GDAL cannot compare the text field `key` with a number.
  layer->addExpressionField("attribute(get_feature('lookup', 'key', to_int(id)), 'value')",
                            QgsField("b", QMetaType::Double));
  QString log;
  EXPECT_EQ(count_used_rows(layer->id(), log), 6) << from_qt(log);
  QgsProject::instance()->removeMapLayers({layer->id(), lookup->id()});
}

}  // namespace
}  // namespace indicarta::testing
