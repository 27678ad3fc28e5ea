"""The real layers that the suites use, and the standardization of their values."""

import os
from pathlib import Path

import numpy as np
from harness import REPOSITORY_ROOT

EXTERNAL_SAMPLE_ROOT = Path(os.environ.get("INDICARTA_SAMPLES", REPOSITORY_ROOT.parent / "shared"))
SAMPLE_DIRECTORIES = (REPOSITORY_ROOT / "examples", REPOSITORY_ROOT / "tests/data", EXTERNAL_SAMPLE_ROOT / "data")
_FIELD_LISTS = {
    "guerry": "Crime_pers Crime_prop Literacy Donations Infants Suicides",
    "georgia": "PctRural PctBach PctEld PctFB PctPov PctBlack",
    "dublin": "DiffAdd LARent SC1 Unempl LowEduc Age18_24 Age25_44 Age45_64",
    "us_counties": "HR90 DNL90 UE90 DV90 MA90 MFIL89 FP89 BLK90 GI89 FH90",
    "rome": "log_density income paying_pct tax_rate exempt_pct mun_surtax spending std_need services",
    "italy": "log_density income paying_pct tax_rate exempt_pct reg_surtax mun_surtax spending std_need services",
}


def find_sample_path(sample_name):
    """Returns the path of the layer `sample_name`, such as "guerry", or None if SAMPLE_DIRECTORIES lack it."""
    paths = (directory / f"{sample_name}.gpkg" for directory in SAMPLE_DIRECTORIES)
    return next((path for path in paths if path.exists()), None)


def get_sample_fields(sample_name):
    """Returns the names of the fields of the layer `sample_name` that are analyzed."""
    return _FIELD_LISTS[sample_name].split()


def standardize_columns(values):
    """Returns the z-scores of each column of `values`, in the row-major order that the C functions require."""
    return np.ascontiguousarray((values - values.mean(axis=0)) / values.std(axis=0, ddof=1))
