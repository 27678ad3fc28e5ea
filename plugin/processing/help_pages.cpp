#include "plugin/processing/help_pages.h"

#include <QDirIterator>
#include <QRegularExpression>
#include <QSaveFile>
#include <QTextBlock>
#include <QTextCursor>
#include <QTextDocument>
#include <QUrl>
#include <mutex>

#include <qgsapplication.h>

namespace indicarta {
namespace {

/// Qt writes its formats as inline styles, which these rules must override.
constexpr auto kStyleSheet =
    "<style>body { max-width: 60em; margin: 2em auto; padding: 0 1em; line-height: 1.45 }"
    " body { font: 16px/1.45 sans-serif !important } span { font-size: inherit !important }"
    " h1, h2, h3 { margin: 1.2em 0 0.4em !important } p, li { white-space: normal } img { max-width: 100% }"
    " table { border-collapse: collapse; margin: 0.8em 0 !important } td { border: 1px solid #ccc; padding: 0.3em "
    "0.6em }"
    " pre { background: #f4f4f4; padding: 0.1em 0.6em }</style>";

/// Gives each heading the anchor that the manual's links use: its words in lower case, joined by hyphens.
void add_heading_anchors(QTextDocument& document) {
  static const QRegularExpression kPunctuation(R"([^\w\s-])");
  for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
    if (block.blockFormat().headingLevel() == 0) continue;
    QTextCharFormat format;
    format.setAnchor(true);
    format.setAnchorNames({block.text().toLower().remove(kPunctuation).replace(' ', '-')});
    QTextCursor cursor(block);
    cursor.movePosition(QTextCursor::NextCharacter, QTextCursor::KeepAnchor);
    cursor.mergeCharFormat(format);
  }
}

QString convert_to_html(QFile& markdown_file) {
  QTextDocument document;
  document.setMarkdown(QString::fromUtf8(markdown_file.readAll()));
  document.setMetaInformation(QTextDocument::DocumentTitle, document.begin().text());
  add_heading_anchors(document);
  static const QRegularExpression kPageLink(R"((href="[^":]*)\.md)");
  const QString image_base = QUrl::fromLocalFile(QFileInfo(markdown_file).absolutePath()).toString(QUrl::FullyEncoded);
  return document.toHtml()
      .replace(kPageLink, R"(\1.html)")
      .replace(R"(<img src=")", R"(<img src=")" + image_base + '/')
      .replace("<head>", QString(R"(<head><meta charset="utf-8">)") + kStyleSheet);
}

void convert_manual(const QDir& source_directory, const QDir& help_directory) {
  for (QDirIterator pages(source_directory.path(), {"*.md"}, QDir::Files, QDirIterator::Subdirectories);
       pages.hasNext();) {
    QFile markdown_file(pages.next());
    const QString relative_path = source_directory.relativeFilePath(markdown_file.fileName());
    QSaveFile html_file(help_directory.filePath(relative_path.chopped(2) + "html"));
    const bool is_open = help_directory.mkpath(QFileInfo(relative_path).path()) &&
                         markdown_file.open(QIODevice::ReadOnly) && html_file.open(QIODevice::WriteOnly);
    if (!is_open) continue;
    html_file.write(convert_to_html(markdown_file).toUtf8());
    html_file.commit();
  }
}

}  // namespace

QString get_help_url(const QDir& plugin_directory, const QString& page) {
  const QDir help_directory(QDir(QgsApplication::qgisSettingsDirPath()).absoluteFilePath("indicarta/help"));
  static std::once_flag conversion_flag;
  std::call_once(conversion_flag, convert_manual, QDir(plugin_directory.filePath("docs")), help_directory);
  const QString path = help_directory.filePath(page + ".html");
  return QFileInfo::exists(path) ? QUrl::fromLocalFile(path).toString() : QString();
}

}  // namespace indicarta
