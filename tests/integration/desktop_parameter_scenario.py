"""The desktop scenario for the parameters' widgets, the Help button and the log."""

from pathlib import Path

import processing
from desktop_support import (
    GUERRY_FIELD_NAMES,
    add_layer_copy,
    click_run_button,
    open_dialog,
    project,
    run_dialog,
    save_screenshot,
)
from processing.modeler.ModelerParametersDialog import ModelerParametersDialog
from qgis.core import (
    QgsProcessing,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildParameterSource,
    QgsProcessingModelOutput,
    QgsProcessingModelParameter,
    QgsProcessingParameterEnum,
)
from qgis.gui import QgsDoubleSpinBox
from qgis.PyQt.QtCore import QObject, QUrl, pyqtSlot
from qgis.PyQt.QtGui import QDesktopServices
from qgis.PyQt.QtWidgets import QComboBox, QDialogButtonBox, QTextEdit
from support import GUERRY_PATH


def get_widget(dialog, parameter_name):
    return dialog.mainWidget().wrappers[parameter_name].wrappedWidget()


def make_neighbors_model(layer, rule_source):
    """Returns a model that runs `neighbors` on `layer` with NEAREST=3, and with NEIGHBORS from `rule_source`."""
    step = QgsProcessingModelChildAlgorithm("indicarta:neighbors")
    step.setChildId("step")
    step.addParameterSources("INPUT", [QgsProcessingModelChildParameterSource.fromStaticValue(layer.id())])
    step.addParameterSources("NEAREST", [QgsProcessingModelChildParameterSource.fromStaticValue(3)])
    step.addParameterSources("NEIGHBORS", [rule_source])
    output = QgsProcessingModelOutput("result")
    output.setChildId("step")
    output.setChildOutputName("OUTPUT")
    step.setModelOutputs({"result": output})
    model = QgsProcessingModelAlgorithm("rule", "tests")
    model.addChildAlgorithm(step)
    return model


def check_enum_input_of_model(guerry):
    model = make_neighbors_model(guerry, QgsProcessingModelChildParameterSource.fromModelParameter("rule"))
    rule_input = QgsProcessingParameterEnum("rule", "Rule", ["Point", "Line", "Distance"])
    model.addModelParameter(rule_input, QgsProcessingModelParameter("rule"))
    model.updateDestinationParameters()
    (output,) = model.destinationParameterDefinitions()
    dialog = open_dialog(model, rule=2, **{output.name(): QgsProcessing.TEMPORARY_OUTPUT})
    (layer,) = yield from run_dialog(dialog)
    assert {feature["n_neighbor"] for feature in layer.getFeatures()} == {3}


def check_stored_word_survives_editing(guerry):
    """Checks that a step which stores the word "nearest" keeps that choice in its dialog and in an exported script."""
    model = make_neighbors_model(guerry, QgsProcessingModelChildParameterSource.fromStaticValue("nearest"))
    script = model.asPythonCode(QgsProcessing.PythonOutputType.PythonQgsProcessingAlgorithmSubclass, 4)
    assert any("'NEIGHBORS': 2," in line for line in script), script
    dialog = ModelerParametersDialog(model.childAlgorithm("step").algorithm(), model, "step")
    dialog.show()
    yield lambda: True
    save_screenshot(dialog, "model_step")
    sources = dialog.createAlgorithm().parameterSources()
    assert [source.staticValue() for source in sources["NEIGHBORS"]] == [2]
    assert not any(source.staticValue() for source in sources["TOLERANCE"])
    dialog.close()


def check_choice_labels(guerry):
    dialog = open_dialog("indicarta:compositeindex", INPUT=guerry, FIELDS=GUERRY_FIELD_NAMES, AGGREGATION="ampi")
    assert get_widget(dialog, "SCALING").currentText() == "Z-scores"
    assert get_widget(dialog, "AGGREGATION").currentText() == "Adjusted Mazziotta-Pareto index (AMPI)"
    (layer,) = yield from run_dialog(dialog)
    assert "penalty" in layer.fields().names()


def check_distance_units(guerry):
    """Checks that TOLERANCE is converted to the layer's unit, and to meters for longitude and latitude."""
    for crs, expected_unit, expected_tolerance in (("EPSG:4326", "meters", 2000), ("EPSG:2263", "feet", 6561.67)):
        parameters = {"INPUT": guerry, "TARGET_CRS": crs, "OUTPUT": "memory:"}
        layer = project.addMapLayer(processing.run("native:reprojectlayer", parameters)["OUTPUT"])
        dialog = open_dialog("indicarta:neighbors", INPUT=layer)
        wrapper = dialog.mainWidget().wrappers["TOLERANCE"]
        assert not wrapper.parameterValue()
        unit_box = wrapper.wrappedWidget().findChild(QComboBox)
        assert unit_box.currentText().startswith(expected_unit), unit_box.currentText()
        wrapper.wrappedWidget().findChild(QgsDoubleSpinBox).setValue(2)
        unit_box.setCurrentText("kilometers")
        assert abs(wrapper.parameterValue() - expected_tolerance) < 0.1, wrapper.parameterValue()
        yield lambda: True
        dialog.close()
        project.removeMapLayer(layer)


class UrlRecorder(QObject):
    def __init__(self):
        super().__init__()
        self.urls = []

    @pyqtSlot(QUrl)
    def record_url(self, url):
        self.urls.append(QUrl(url))


def check_help_button(dialog):
    """Checks that the Help button of the SA-PCA `dialog` opens a local page, whose links lead to local pages."""
    recorder = UrlRecorder()
    QDesktopServices.setUrlHandler("file", recorder.record_url)
    dialog.buttonBox().button(QDialogButtonBox.StandardButton.Help).click()
    QDesktopServices.unsetUrlHandler("file")
    (url,) = recorder.urls
    page_path = Path(url.toLocalFile())
    page = page_path.read_text(encoding="utf-8")
    assert "SPATIAL_WEIGHT" in page and "<table" in page
    assert 'href="../input.html' in page
    assert 'name="missing-values"' in (page_path.parent / "../input.html").read_text(encoding="utf-8")


def check_verdict_is_last(dialog):
    outcomes = click_run_button(dialog)
    yield lambda: outcomes
    yield lambda: True
    save_screenshot(dialog, "sapca_log")
    lines = [line for line in dialog.findChild(QTextEdit, "txtLog").toPlainText().splitlines() if line.strip()]
    end_index = next(index for index, line in enumerate(lines) if line.endswith("' finished"))
    assert lines[end_index - 1].startswith("Verdict"), lines


def run_parameters_scenario():
    guerry = add_layer_copy(GUERRY_PATH, "guerry")
    yield from check_enum_input_of_model(guerry)
    yield from check_stored_word_survives_editing(guerry)
    yield from check_choice_labels(guerry)
    yield from check_distance_units(guerry)
    dialog = open_dialog("indicarta:sapca", INPUT=guerry, FIELDS=GUERRY_FIELD_NAMES)
    check_help_button(dialog)
    yield from check_verdict_is_last(dialog)
    dialog.close()
