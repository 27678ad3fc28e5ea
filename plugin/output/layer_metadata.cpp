#include "plugin/output/layer_metadata.h"

#include <QDomDocument>

namespace indicarta {

QgsLayerMetadata make_layer_metadata(const QString& abstract) {
  QgsLayerMetadata metadata;
  metadata.setAbstract(abstract);
  metadata.addHistoryItem("Indicarta");
  return metadata;
}

QString export_layer_metadata(const QString& abstract) {
  QDomDocument document(QDomImplementation().createDocumentType("qgis", "http://mrcc.com/qgis.dtd", "SYSTEM"));
  QDomElement root = document.createElement("qgis");
  root.setAttribute("version", Qgis::version());
  document.appendChild(root);
  make_layer_metadata(abstract).writeMetadataXml(root, document);
  return document.toString();
}

}  // namespace indicarta
