"""Runs one scenario inside the QGIS desktop, which executes this file through its --code option.

The environment variable SCENARIO is a key of desktop_scenarios.SCENARIOS. RESULT_FILE is the path of the result
file, which receives "passed" or a description of the failure.
"""

import faulthandler
import os
import sys
import traceback
from pathlib import Path

from desktop_scenarios import SCENARIOS
from qgis.core import QgsProject, QgsSettings
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QApplication, QMessageBox
from qgis.utils import iface

POLL_INTERVAL_MS = 150


def write_result(result):
    Path(os.environ["RESULT_FILE"]).write_text(result)


def fail_on_message_box():
    """Exits if a modal message box is open, because it would block the unattended desktop."""
    widget = QApplication.activeModalWidget()
    if isinstance(widget, QMessageBox):
        write_result(f"A message box appeared: {widget.text()}")
        os._exit(1)


def describe_wait(steps):
    """Returns the line at which the innermost generator of `steps` waits. It remains as the result after a timeout."""
    while steps.gi_yieldfrom is not None:
        steps = steps.gi_yieldfrom
    return f"Timed out in {steps.gi_code.co_name}(), at line {steps.gi_frame.f_lineno}"


def run_steps(steps, is_ready=lambda: True):
    """Polls `is_ready` from the event loop, and resumes the generator `steps` when it returns true.

    Each value that `steps` yields is the next `is_ready`. When `steps` ends or raises, the result is written and the
    desktop exits.
    """
    try:
        if is_ready():
            is_ready = next(steps)
            write_result(describe_wait(steps))
        QTimer.singleShot(POLL_INTERVAL_MS, lambda: run_steps(steps, is_ready))
        return
    except StopIteration:
        result = "passed"
    except Exception:
        result = traceback.format_exc()
    write_result(result)
    QgsProject.instance().clear()
    iface.actionExit().trigger()


def fail_on_exception(*exception):
    """Exits on an exception in a slot or a widget, for which QGIS would only show a message."""
    write_result("".join(traceback.format_exception(*exception)))
    os._exit(1)


sys.excepthook = fail_on_exception
faulthandler.enable(2)  # 2 is the file descriptor of standard error.
QgsSettings().setValue("app/projections/promptWhenMultipleTransformsExist", False)
watchdog = QTimer(interval=1000, timeout=fail_on_message_box)
watchdog.start()
run_scenario = SCENARIOS[os.environ["SCENARIO"]]
QTimer.singleShot(0, lambda: run_steps(run_scenario()))
