"""The entry point that QGIS imports. It loads the shared library that implements the provider and the algorithms."""

from __future__ import annotations

import ctypes
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from qgis.core import Qgis, QgsApplication
from qgis.PyQt.QtCore import QCoreApplication, QLocale, QTranslator

from .library import NoCompatibleBuildError, load_library

if TYPE_CHECKING:
    from qgis.gui import QgisInterface

PLUGIN_DIRECTORY = Path(__file__).parent


class Plugin:
    """Adds the Processing provider when QGIS starts the plugin, and removes it when QGIS unloads the plugin."""

    def __init__(self, iface: QgisInterface | None) -> None:
        """`iface` is the desktop's interface, or None under qgis_process."""
        self._iface = iface
        self._library: ctypes.CDLL | None = None
        self._translator = QTranslator()
        self._load_attempted = False
        self._has_widgets = False

    def initProcessing(self) -> None:
        """Loads the library and adds the provider. Only the first call has an effect, even if it fails."""
        if self._load_attempted:
            return
        self._load_attempted = True
        self._install_translator()
        try:
            self._library = load_library(PLUGIN_DIRECTORY / "lib", use_private_copy=self._iface is not None)
        except NoCompatibleBuildError as error:
            self._show_error(str(error))
            return
        icon_path = PLUGIN_DIRECTORY / "icon.svg"
        self._library.indicarta_add_provider(str(icon_path).encode())

    def initGui(self) -> None:
        self.initProcessing()
        if self._library is not None:
            self._library.indicarta_add_widgets()
            self._has_widgets = True

    def unload(self) -> None:
        if self._library is not None:
            if self._has_widgets:
                self._library.indicarta_remove_widgets()
            self._library.indicarta_remove_provider()
            self._library = None

    def _install_translator(self) -> None:
        """Installs the translation for QGIS's locale, if there is one."""
        locale = QLocale(QgsApplication.locale())
        if self._translator.load(locale, "indicarta", "_", str(PLUGIN_DIRECTORY / "i18n")):
            QCoreApplication.installTranslator(self._translator)

    def _show_error(self, message: str) -> None:
        """Shows `message` in the message bar until the user closes it, or prints it under qgis_process."""
        if self._iface is None:
            print(message, file=sys.stderr)
        else:
            self._iface.messageBar().pushMessage("Indicarta", message, Qgis.MessageLevel.Critical, 0)


def classFactory(iface: QgisInterface | None) -> Plugin:
    return Plugin(iface)
