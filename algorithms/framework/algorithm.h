#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "algorithms/framework/algorithm_result.h"
#include "algorithms/framework/run_context.h"
#include "core/base/errors.h"

namespace indicarta {

enum class ToolboxGroup { kComponents, kIndices, kClustering, kSpatial };

/// The description of an algorithm in the Toolbox. All text is plain text, translated with tr().
struct AlgorithmMetadata {
  std::string id;
  /// The display name, in sentence case.
  std::string name;
  ToolboxGroup group = ToolboxGroup::kComponents;
  /// Search keywords, separated by commas.
  std::string tags;
  /// One sentence.
  std::string summary;
  /// The paragraphs of the help. They must name the new fields, because the Model Designer cannot list them.
  std::vector<std::string> help;
  /// The name that OUTPUT has in the dialog and in the project.
  std::string output_title;
  /// Whether INPUT must be polygons or points for all parameter values.
  bool needs_geometry = false;
  /// Whether OUTPUT is a raster, not a copy of INPUT with new fields.
  bool has_raster_output = false;
};

/// The name of a parameter, and its text in the dialog.
struct ParameterDescription {
  std::string name;
  std::string title;
  std::string help;
  /// A dialog shows at most seven inputs that are not advanced, INPUT among them.
  bool advanced = false;
};

/// The closed interval of the valid values of a number.
struct Limits {
  double min = 0;
  double max = std::numeric_limits<int>::max();
};

/// One value of a kEnum parameter.
struct Choice {
  /// The word that scripts and saved models use.
  std::string name;
  /// The text in the drop-down list.
  std::string label;
};

/// What a real number measures.
enum class Quantity {
  kNumber,
  /// A length in the units of the layer's CRS, which may be degrees.
  kMapDistance,
  /// A length in the units of a projected CRS, and in meters for longitude and latitude.
  kGroundDistance,
};

/// The geometry that the rows of a table output have. See Table.
enum class TableGeometry { kNone, kLines, kPolygonsOrPoints };

/// A parameter as plain data. The classes of parameters.h declare these.
struct Parameter {
  enum class Kind {
    kBoolean,
    kInteger,
    kReal,
    kText,
    kEnum,
    kField,
    kFields,
    kMatrix,
    kExtent,
    kFile,
    kTable,
    kTableOutput,
    kFileOutput
  };

  ParameterDescription description;
  Kind kind = Kind::kText;
  ParameterValue default_value;
  bool optional = false;
  /// Whether the algorithm selects the value if it is omitted. Such a parameter is also `optional`.
  bool automatic = false;
  /// The valid values of a number. For a kFile, `limits.max` is the maximum size in bytes.
  Limits limits;
  Quantity quantity = Quantity::kNumber;
  /// The values that a kEnum accepts. Scripts may give an index, so a new one goes last.
  std::vector<Choice> choices;
  /// Whether a kEnum takes any number of its choices. Its value is then the list of their names.
  bool allows_multiple = false;
  /// The column headers of a kMatrix.
  std::vector<std::string> column_headers;
  /// The dialog's filter for a kFile or a kFileOutput, such as "JSON files (*.json)".
  std::string file_filter;
  TableGeometry table_geometry = TableGeometry::kNone;
};

/// The declaration of a numeric or text output.
struct OutputDescription {
  std::string name;
  std::string title;
  bool is_text = false;
};

/// Returns the remedy for an error as whole sentences, or an empty string if it does not know the error's code.
using ErrorAdvisor = std::function<std::string(const InputError&)>;

/// The base class of the algorithms. A subclass has typed parameters as members (see parameters.h), and computes an
/// AlgorithmResult from a RunContext. It includes no QGIS header.
///
/// The plugin adds INPUT, OUTPUT, USED, SKIPPED and the parameters of list_all_parameters().
class Algorithm {
 public:
  virtual ~Algorithm() = default;

  [[nodiscard]] virtual AlgorithmMetadata get_metadata() const = 0;
  /// Throws InputError for errors that the user can correct. Validate the parameters before reading INPUT, so that an
  /// invalid value fails quickly.
  [[nodiscard]] virtual AlgorithmResult execute(RunContext& context) const = 0;
  /// Calls execute(), and appends the advice of the declared advisors to any InputError that it throws.
  [[nodiscard]] AlgorithmResult execute_with_advice(RunContext& context) const;

  /// The constructors of the classes in parameters.h call these.
  void declare(ErrorAdvisor advisor) { advisors_.push_back(std::move(advisor)); }
  void declare(Parameter parameter) { parameters_.push_back(std::move(parameter)); }
  void declare(OutputDescription output) { outputs_.push_back(std::move(output)); }
  [[nodiscard]] const std::vector<Parameter>& get_parameters() const { return parameters_; }
  [[nodiscard]] const std::vector<OutputDescription>& get_outputs() const { return outputs_; }

 private:
  std::vector<Parameter> parameters_;
  std::vector<OutputDescription> outputs_;
  std::vector<ErrorAdvisor> advisors_;
};

using AlgorithmFactory = std::unique_ptr<Algorithm> (*)();

}  // namespace indicarta
