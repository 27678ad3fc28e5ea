"""Functions for the scenarios that run inside the QGIS desktop.

If INDICARTA_PICTURES names a directory, screenshots of the dialogs and maps are saved there.
"""

import os
import shutil

import processing
from qgis.core import QgsApplication, QgsProject, QgsVectorLayer
from qgis.PyQt.QtWidgets import QTextEdit
from support import GUERRY_FIELDS

GUERRY_FIELD_NAMES = GUERRY_FIELDS.split(";")
project = QgsProject.instance()
registry = QgsApplication.processingRegistry()


def save_screenshot(widget, name):
    if directory := os.environ.get("INDICARTA_PICTURES"):
        widget.grab().save(f"{directory}/{name}.png")


def add_layer_copy(path, layer_name):
    """Adds a copy of the file at `path` to the project, because the desktop modifies a GeoPackage's header on open."""
    copy_path = shutil.copy(path, os.path.abspath(f"copy_{path.name}"))
    return project.addMapLayer(QgsVectorLayer(copy_path, layer_name))


def open_dialog(algorithm, **parameters):
    dialog = processing.createAlgorithmDialog(algorithm, parameters)
    dialog.show()
    return dialog


def click_run_button(dialog):
    """Starts the algorithm of `dialog`. When the run ends, the returned list receives whether it succeeded."""
    outcomes = []
    dialog.algorithmFinished.connect(lambda succeeded, _: outcomes.append(succeeded))
    dialog.runButton().click()
    return outcomes


def run_dialog(dialog):
    """Runs `dialog`, asserts success, closes it, and returns the layers that it loaded. Call it with `yield from`."""
    previous_layer_ids = set(project.mapLayers())
    outcomes = click_run_button(dialog)
    yield lambda: outcomes
    assert outcomes == [True], dialog.findChild(QTextEdit, "txtLog").toPlainText()
    dialog.close()
    return [layer for layer_id, layer in project.mapLayers().items() if layer_id not in previous_layer_ids]
