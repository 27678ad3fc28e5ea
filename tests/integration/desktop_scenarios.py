"""The scenarios that desktop_runner.py runs inside the QGIS desktop.

A scenario is a generator. It yields a predicate, and is resumed when that returns true, so `yield lambda: True` only
lets the event loop run.
"""

import os
import shutil
from pathlib import Path

import processing
import pyplugin_installer
import qgis.utils
from desktop_parameter_scenario import run_parameters_scenario
from desktop_support import (
    GUERRY_FIELD_NAMES,
    add_layer_copy,
    click_run_button,
    open_dialog,
    project,
    registry,
    run_dialog,
    save_screenshot,
)
from processing.core.ProcessingResults import resultsList
from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog
from processing.modeler.ModelerDialog import ModelerDialog
from qgis.core import (
    QgsApplication,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingModelAlgorithm,
    QgsProcessingOutputLayerDefinition,
    QgsRenderContext,
    QgsVectorLayer,
    QgsVectorLayerJoinInfo,
)
from qgis.gui import QgsProcessingToolboxTreeView
from qgis.PyQt.QtCore import QCoreApplication, QTranslator
from qgis.PyQt.QtWidgets import QDockWidget
from qgis.utils import iface
from support import GUERRY_PATH, REPOSITORY_ROOT, SYNTHETIC_FIELDS, SYNTHETIC_PATH


def assert_styled(layer):
    """Asserts that `layer` has a type of renderer that the plugin creates, and that it renders every feature."""
    renderer = layer.renderer()
    if not isinstance(layer, QgsVectorLayer):
        assert renderer.type() in ("singlebandpseudocolor", "paletted")
        return
    assert renderer.type() in ("categorizedSymbol", "graduatedSymbol"), layer.name()
    context = QgsRenderContext()
    renderer = renderer.clone()
    renderer.startRender(context, layer.fields())
    for feature in layer.getFeatures():
        context.expressionContext().setFeature(feature)
        assert renderer.willRenderFeature(feature, context), (layer.name(), feature.id())
    renderer.stopRender(context)


def search_toolbox(search_text):
    """Shows the Processing toolbox, and returns the ids of the algorithms that it lists for `search_text`."""
    iface.mainWindow().findChild(QDockWidget, "ProcessingToolbox").show()
    toolbox = iface.mainWindow().findChild(QgsProcessingToolboxTreeView)
    toolbox.setFilterString(search_text)
    algorithm_ids = set()
    index = toolbox.model().index(0, 0)
    while index.isValid():
        if algorithm := toolbox.algorithmForIndex(index):
            algorithm_ids.add(algorithm.id())
        index = toolbox.indexBelow(index)
    return algorithm_ids


def check_algorithm_dialog(algorithm, parameters):
    """Checks that the dialog of `algorithm`, run with `parameters`, loads one styled layer and lists one report."""
    dialog = open_dialog(algorithm.id(), **parameters)
    dialog.resize(950, 760)
    yield lambda: True
    save_screenshot(dialog, f"{algorithm.name()}_dialog")
    previous_report_count = len(resultsList.getResults())
    (layer,) = yield from run_dialog(dialog)
    assert_styled(layer)
    assert len(resultsList.getResults()) == previous_report_count + 1
    iface.mapCanvas().zoomToFullExtent()
    yield lambda: not iface.mapCanvas().isDrawing()
    yield lambda: not iface.mapCanvas().isDrawing()
    save_screenshot(iface.mainWindow(), f"{algorithm.name()}_map")
    project.removeMapLayer(layer)


def run_dialogs_scenario():
    guerry = add_layer_copy(GUERRY_PATH, "guerry")
    model_path = str(Path("index.json").absolute())
    shared_parameters = {"INPUT": guerry, "FIELDS": GUERRY_FIELD_NAMES}
    processing.run("indicarta:compositeindex", {**shared_parameters, "OUTPUT": "memory:", "OUTPUT_MODEL": model_path})
    shared_parameters |= {"FIELD": "Literacy", "GROUP_FIELD": "Region", "MODEL": model_path, "REGIONS": 5}
    iface.mainWindow().showMaximized()
    listed_ids = search_toolbox("indicarta")

    algorithms = registry.providerById("indicarta").algorithms()
    source_paths = list(REPOSITORY_ROOT.glob("algorithms/*/*_algorithm.cpp"))
    assert len(algorithms) == len(source_paths)
    for algorithm in algorithms:
        assert algorithm.id() in listed_ids
        assert algorithm.group()
        assert not algorithm.icon().pixmap(16).isNull()
        parameters = {name: value for name, value in shared_parameters.items() if algorithm.parameterDefinition(name)}
        if algorithm.name() == "sapca":
            parameters["GROUPS"] = 3
        yield from check_algorithm_dialog(algorithm, parameters)
    yield from check_dissolved_regions(guerry)


def check_dissolved_regions(guerry):
    """Checks that the dialog of regions loads both the units and the dissolved regions with a style."""
    output = QgsProcessingOutputLayerDefinition("TEMPORARY_OUTPUT", project)
    dialog = open_dialog("indicarta:regions", INPUT=guerry, FIELDS=GUERRY_FIELD_NAMES, REGIONS=5, OUTPUT_REGIONS=output)
    layers = yield from run_dialog(dialog)
    assert sorted(layer.featureCount() for layer in layers) == [5, guerry.featureCount()]
    for layer in layers:
        assert_styled(layer)


def check_selected_features(guerry):
    """Checks that a run on the selected features of the layer `guerry` outputs only those."""
    guerry.selectByExpression("id <= 40")
    selection = QgsProcessingFeatureSourceDefinition(guerry.id(), selectedFeaturesOnly=True)
    (layer,) = yield from run_dialog(open_dialog("indicarta:pca", INPUT=selection, FIELDS=GUERRY_FIELD_NAMES))
    assert sorted(feature["id"] for feature in layer.getFeatures()) == list(range(1, 41))
    guerry.removeSelection()


def write_spreadsheet_csv(guerry, path):
    """Writes two rescaled fields of the layer `guerry` to `path`, without the first two departments.

    The format is a spreadsheet's: a byte order mark, CRLF, semicolons, decimal commas and an empty last row.
    """
    lines = ["key;a;b"]
    for feature in guerry.getFeatures():
        if feature["id"] > 2:
            line = f"{feature['id']};{feature['Literacy'] / 10};{feature['Donations'] / 100}"
            lines.append(line.replace(".", ","))
    path.write_text("\r\n".join([*lines, ";;", ""]), encoding="utf-8-sig")


def check_joined_fields(guerry):
    """Checks that fields joined from a CSV file give the same scores as the original fields of the layer `guerry`."""
    csv_path = Path("table.csv").absolute()
    write_spreadsheet_csv(guerry, csv_path)
    join = QgsVectorLayerJoinInfo()
    join.setJoinLayer(add_layer_copy(csv_path, "table"))
    join.setJoinFieldName("key")
    join.setTargetFieldName("id")
    guerry.addJoin(join)
    (layer,) = yield from run_dialog(open_dialog("indicarta:pca", INPUT=guerry, FIELDS=["table_a", "table_b"]))
    assert_styled(layer)

    guerry.setSubsetString("id > 2")
    expected = processing.run(
        "indicarta:pca", {"INPUT": guerry, "FIELDS": ["Literacy", "Donations"], "OUTPUT": "memory:"}
    )
    score_by_id = {feature["id"]: feature["score1"] for feature in layer.getFeatures()}
    assert expected["USED"] == 83
    for feature in expected["OUTPUT"].getFeatures():
        assert abs(score_by_id[feature["id"]] - feature["score1"]) < 1e-9
    guerry.setSubsetString("")
    guerry.removeJoin(join.joinLayerId())


def check_batch_dialog(guerry):
    """Checks that each row of a batch on the layer `guerry` writes a layer with its own style."""
    dialog = BatchAlgorithmDialog(registry.createAlgorithmById("indicarta:sapca"), parent=iface.mainWindow())
    dialog.show()
    output_paths = {group_count: str(Path(f"batch{group_count}.gpkg").absolute()) for group_count in (2, 3)}
    batch_rows = [
        {"INPUT": guerry.id(), "FIELDS": GUERRY_FIELD_NAMES, "GROUPS": group_count, "OUTPUT": output_path}
        for group_count, output_path in output_paths.items()
    ]
    dialog.execute(batch_rows)
    yield lambda: all(map(os.path.exists, output_paths.values())) and dialog.runButton().isEnabled()
    dialog.close()
    for group_count, output_path in output_paths.items():
        layer = QgsVectorLayer(output_path)
        # The legend has the verdict, and a solid and a pale category for each regime.
        assert len(layer.renderer().categories()) == 1 + 2 * group_count


def check_example_models(guerry):
    """Checks that each example model is valid in the model designer, and loads its outputs for the layer `guerry`."""
    model_paths = sorted((REPOSITORY_ROOT / "examples").glob("*.model3"))
    assert len(model_paths) == 2
    inputs = {"input": guerry, "fields": GUERRY_FIELD_NAMES, "groups": 3, "components": 2, "crs": "EPSG:3035"}
    for model_path in model_paths:
        model = QgsProcessingModelAlgorithm()
        assert model.fromFile(str(model_path))
        designer = ModelerDialog.create(model)
        designer.resize(1400, 850)
        designer.show()
        is_valid, errors = designer.model().validate()
        assert is_valid, errors
        yield lambda: True
        save_screenshot(designer, model_path.stem)
        designer.close()
        outputs = {
            definition.name(): QgsProcessingOutputLayerDefinition("TEMPORARY_OUTPUT", project)
            for definition in model.destinationParameterDefinitions()
            if definition.type() == "sink"
        }
        layers = yield from run_dialog(open_dialog(model, **inputs, **outputs))
        assert len(layers) == len(outputs)


def run_workflows_scenario():
    guerry = add_layer_copy(GUERRY_PATH, "guerry")
    yield from check_selected_features(guerry)
    yield from check_joined_fields(guerry)
    yield from check_batch_dialog(guerry)
    yield from check_example_models(guerry)


def check_unloading_during_run(synthetic):
    """Checks that a slow run on the layer `synthetic` can be canceled after the plugin has been unloaded."""
    dialog = open_dialog("indicarta:sapca", INPUT=synthetic, FIELDS=SYNTHETIC_FIELDS.split(";"), GROUPS=8, EFFORT=1000)
    outcomes = click_run_button(dialog)
    yield lambda: QgsApplication.taskManager().countActiveTasks()
    qgis.utils.unloadPlugin("indicarta")
    assert registry.providerById("indicarta") is None
    yield lambda: True
    dialog.cancelButton().click()
    yield lambda: outcomes
    assert outcomes == [False]
    assert len(project.mapLayers()) == 2
    dialog.close()
    assert qgis.utils.loadPlugin("indicarta")
    assert qgis.utils.startPlugin("indicarta")


def check_reloading_and_reinstalling(guerry):
    """Checks that an open dialog for the layer `guerry` still runs after the plugin is reloaded or reinstalled."""

    def open_pca_dialog():
        return open_dialog("indicarta:pca", INPUT=guerry, FIELDS=GUERRY_FIELD_NAMES)

    dialog = open_pca_dialog()
    qgis.utils.reloadPlugin("indicarta")
    (layer,) = yield from run_dialog(dialog)
    assert_styled(layer)

    dialog = open_pca_dialog()
    archive_path = shutil.make_archive("indicarta", "zip", qgis.utils.HOME_PLUGIN_PATH, "indicarta")
    pyplugin_installer.instance().installFromZipFile(archive_path)
    (layer,) = yield from run_dialog(dialog)
    assert_styled(layer)
    (layer,) = yield from run_dialog(open_pca_dialog())
    assert_styled(layer)


class UppercaseTranslator(QTranslator):
    """Translates the plugin's strings to upper case, so that any lower case reveals an untranslatable string."""

    def isEmpty(self):
        return False

    def translate(self, context, text, *_):
        return text.upper() if context == "Indicarta" else None


def check_texts_are_translatable():
    translator = UppercaseTranslator()
    QCoreApplication.installTranslator(translator)
    qgis.utils.reloadPlugin("indicarta")
    for algorithm in registry.providerById("indicarta").algorithms():
        texts = [algorithm.displayName(), algorithm.group(), algorithm.shortDescription(), *algorithm.tags()]
        texts += [output.description() for output in algorithm.outputDefinitions()]
        for parameter in algorithm.parameterDefinitions():
            if parameter.type() == "enum":
                # The help of a choice ends with the words for scripts, which are not translated.
                texts += [parameter.description(), parameter.help().rpartition(":")[0], *parameter.options()]
            else:
                texts += [parameter.description(), parameter.help()]
        texts.append(algorithm.shortHelpString().replace("&lt;", ""))
        for text in texts:
            assert text == text.upper(), f"not translatable: {text}"
    QCoreApplication.removeTranslator(translator)


def run_life_cycle_scenario():
    guerry = add_layer_copy(GUERRY_PATH, "guerry")
    synthetic = add_layer_copy(SYNTHETIC_PATH, "synthetic")
    yield from check_unloading_during_run(synthetic)
    yield from check_reloading_and_reinstalling(guerry)
    check_texts_are_translatable()


SCENARIOS = {
    "dialogs": run_dialogs_scenario,
    "workflows": run_workflows_scenario,
    "parameters": run_parameters_scenario,
    "life_cycle": run_life_cycle_scenario,
}
