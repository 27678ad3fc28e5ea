#pragma once

#include <QString>

namespace indicarta {

/// Adds the provider to the Processing registry unless it is already there, and returns whether it is registered.
/// `icon_path` names an SVG file.
bool add_provider(const QString& icon_path);
void remove_provider();

}  // namespace indicarta
