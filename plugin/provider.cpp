#include "plugin/provider.h"

#include <qgsapplication.h>
#include <qgsprocessingprovider.h>
#include <qgsprocessingregistry.h>

#include "algorithms/registry.h"
#include "core/base/text.h"
#include "plugin/output/raster_writer.h"
#include "plugin/processing/processing_algorithm.h"

namespace indicarta {
namespace {

constexpr const char* kProviderId = "indicarta";

class Provider final : public QgsProcessingProvider {
 public:
  explicit Provider(QString icon_path) : icon_path_(std::move(icon_path)) {}

  [[nodiscard]] QString id() const override { return kProviderId; }
  [[nodiscard]] QString name() const override { return "Indicarta"; }
  [[nodiscard]] QString versionInfo() const override { return INDICARTA_VERSION; }
  [[nodiscard]] QIcon icon() const override { return QIcon(icon_path_); }
  [[nodiscard]] QString svgIconPath() const override { return icon_path_; }

  [[nodiscard]] QStringList supportedOutputVectorLayerExtensions() const override {
    QStringList suffixes = QgsProcessingProvider::supportedOutputVectorLayerExtensions();
    // These formats have fixed fields.
    for (const char* suffix : {"000", "dgn", "dxf", "gpx"}) suffixes.removeAll(suffix);
    return suffixes;
  }

#if _QGIS_VERSION_INT >= 40000
  [[nodiscard]] auto supportedOutputRasterLayerFormatAndExtensions() const
      -> decltype(QgsProcessingProvider::supportedOutputRasterLayerFormatAndExtensions()) override {
    // The type of the elements differs between the releases of QGIS 4.
    decltype(supportedOutputRasterLayerFormatAndExtensions()) formats;
    for (const QString& suffix : list_raster_suffixes()) formats.append({"GTiff", suffix});
    return formats;
  }
#else
  [[nodiscard]] QStringList supportedOutputRasterLayerExtensions() const override { return list_raster_suffixes(); }
#endif

 protected:
  void loadAlgorithms() override {
    // This instance is leaked on purpose: see create_processing_algorithm().
    static Provider& persistent_provider = *new Provider(icon_path_);
    for (const AlgorithmFactory factory : get_algorithm_factories()) {
      addAlgorithm(create_processing_algorithm(factory, persistent_provider));
    }
  }

 private:
  QString icon_path_;
};

std::string translate_pattern(const char* pattern) {
  return QCoreApplication::translate("Indicarta", pattern).toStdString();
}

}  // namespace

bool add_provider(const QString& icon_path) {
  set_translator(translate_pattern);
  QgsProcessingRegistry& registry = *QgsApplication::processingRegistry();
  if (registry.providerById(kProviderId) != nullptr) return true;
  return registry.addProvider(new Provider(icon_path));
}

void remove_provider() { QgsApplication::processingRegistry()->removeProvider(kProviderId); }

}  // namespace indicarta
