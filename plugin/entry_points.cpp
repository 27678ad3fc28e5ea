// The Python loader calls these functions, and those of widgets/widget_factories.cpp, through ctypes.
#include <QtGlobal>

#include "plugin/provider.h"

extern "C" {

Q_DECL_EXPORT bool indicarta_add_provider(const char* icon_path) {
  return indicarta::add_provider(QString::fromUtf8(icon_path));
}

Q_DECL_EXPORT void indicarta_remove_provider() { indicarta::remove_provider(); }
}
