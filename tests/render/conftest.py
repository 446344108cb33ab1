import shutil
from pathlib import Path

import pandas as pd
import pytest

from reporter.render.write import write_documents
from reporter.results.style import Style

SYMBOLS = next(Path(__file__).parents[1].rglob("names_symbols.csv"))
# Each would be a shortcode, a cell, markup or a formula somewhere, if it were not escaped.
ACTIVE = ["{{< meta lang >}}", "=1+1", "<i>it's</i> -- @a ~b~ ^c^", "![](x.png) `{python} 1`"]


@pytest.fixture(scope="session")
def active_names():
    return ACTIVE


@pytest.fixture(scope="session")
def awkward(result_of):
    """The result for a table whose names and levels are full of symbols."""
    frame = pd.read_csv(SYMBOLS).rename(columns=dict(zip(["Dose [mg/L]", "Q", "C", "a:b"], ACTIVE, strict=True)))
    result = result_of(frame, "Total score (%)", ("linear", "lasso", "tree"), keep=(ACTIVE[0],), repeats=1)
    notes = {"data": f"Ask {ACTIVE[0]} about *this*."}
    style = Style(title=f"Scores & {ACTIVE[0]}", author="R&D <team>", accent="#ffcc00", notes=notes)
    return result.model_copy(update={"style": style})


@pytest.fixture(scope="session")
def awkward_files(awkward, tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    write_documents(
        awkward, folder, ["html", "pdf", "qmd", "xlsx", "pptx", *(["docx"] if shutil.which("quarto") else [])]
    )
    return folder
