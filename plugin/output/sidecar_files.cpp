#include "plugin/output/sidecar_files.h"

#include <QCryptographicHash>
#include <QFile>
#include <QFileInfo>

#include "plugin/common/data_source.h"

namespace indicarta {
namespace {

constexpr auto kSignaturePrefix = "<!-- Indicarta ";

QByteArray append_signature(const QByteArray& document, const QString& dataset_suffix) {
  const QByteArray checksum = QCryptographicHash::hash(document, QCryptographicHash::Sha256).toHex();
  return document + kSignaturePrefix + checksum + ' ' + dataset_suffix.toUtf8() + " -->\n";
}

}  // namespace

QByteArray sign_sidecar(const QString& text, const QString& dataset_path) {
  return append_signature(text.toUtf8(), QFileInfo(dataset_path).suffix());
}

bool is_own_sidecar(const QString& sidecar_path, const QString& dataset_path) {
  QFile file(sidecar_path);
  if (!file.open(QIODevice::ReadOnly)) return false;
  const QByteArray contents = file.readAll();
  const auto signature_index = contents.lastIndexOf(kSignaturePrefix);
  if (signature_index < 0) return false;
  const QString owner_suffix = QString::fromUtf8(contents.mid(signature_index)).section(' ', 3, 3);
  if (contents != append_signature(contents.left(signature_index), owner_suffix)) return false;
  return owner_suffix == QFileInfo(dataset_path).suffix() ||
         !QFileInfo::exists(replace_suffix(dataset_path, owner_suffix));
}

}  // namespace indicarta
