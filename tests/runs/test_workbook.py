"""The workbook, as a spreadsheet program reads it."""

import re

import openpyxl
import pytest


def test_it_opens_on_page_1_and_links_and_its_numbers_are_numbers(project):
    frame = project.data(rows=300, site=["north", "south"] * 150)
    frame["y"] += 20 + 4 * (frame.site == "south")
    frame.to_csv("data.csv", index=False)
    assert (
        project.run("build", "data.csv", "--response", "y", "--models", "linear", "--format", "xlsx", "--jobs", "1")
        == 0
    )
    book = openpyxl.load_workbook(project.folder / "report.xlsx")
    first = [row[0] for row in book.active.iter_rows() if row[0].value]
    assert book.active.title == "contents" and any("Average y is" in cell.value for cell in first)
    links = {cell.hyperlink.location.split("'")[1]: cell.value for cell in first if cell.hyperlink}
    assert list(links) == book.sheetnames[1:]
    assert all(
        len(title) > 12 and book[name]["A1"].value.split()[:3] == title.split()[:3] for name, title in links.items()
    )
    headers, *rows = book["findings-gaps"].iter_rows(min_row=3)
    site = next({h.value: cell for h, cell in zip(headers, row, strict=True)} for row in rows if row[0].value == "site")
    observed = site["Observed, first group"], site["Observed, second group"]
    assert sorted(cell.value for cell in observed) == pytest.approx(sorted(frame.groupby("site").y.mean()), rel=1e-12)
    assert all(re.fullmatch(r"#,##0\.0+", cell.number_format) for cell in observed)
    texts = {value for sheet in book for row in sheet.values for value in row if isinstance(value, str)}
    numeric = {text for text in texts if re.fullmatch(r"[<−]?\s?[\d.,]+%?(?: vs \S+| \(.*\))?", text) and text != "."}
    assert numeric <= {value for row in book["settings"].values for value in row}
