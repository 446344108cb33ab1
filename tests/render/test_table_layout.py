from hypothesis import given
from hypothesis import strategies as st

from reporter.render.tables import ReportColumn, ReportTable
from reporter.render.tables.fitting import fit
from reporter.results.base import Interval


def column_of(values, kind="number"):
    return [row[0] for row in ReportTable([ReportColumn("", kind)], [(value,) for value in values]).shown()]


def test_values_of_like_size_share_their_decimals():
    assert column_of([0.0788, 0.114, None]) == ["0.0788", "0.1140", "–"]
    assert column_of([1234.5, 0.001234]) == ["1,230", "0.00123"]


def test_decimal_points_line_up():
    [piece] = fit(ReportTable([ReportColumn("x", "number")], [(1234.5,), (1.5,), (0.001234,)]))
    assert [row[0] for row in piece.rows] == ["1,230\u2008" + "\u2007" * 5, "1.50" + "\u2007" * 3, "0.00123"]


def test_a_frame_has_every_row_unrounded_and_both_ends_of_a_span():
    interval = Interval(estimate=1, lower=0.123456, upper=2)
    table = ReportTable([ReportColumn("Name"), ReportColumn("Range", "span")], [("a", interval), ("b", None)], limit=1)
    assert len(table.shown()) == 1
    assert table.frame().shape == (2, 3)
    assert table.frame().iloc[0].to_dict() == {"Name": "a", "Range, lower": 0.123456, "Range, upper": 2}


@given(st.lists(st.tuples(st.integers(0, 200), st.integers(0, 200), st.booleans()), min_size=1, max_size=40))
def test_any_table_fits_the_page_and_loses_no_column(shapes):
    columns = [
        ReportColumn(f"{k} " + "h" * size, "number" if numeric else "text")
        for k, (size, _, numeric) in enumerate(shapes)
    ]
    pieces = fit(ReportTable(columns, [["c" * size for _, size, _ in shapes]]))
    assert all(sum(piece.widths) <= 1 + 1e-9 and piece.headers[0] == columns[0].header for piece in pieces)
    assert [header for piece in pieces for header in piece.headers[1:]] == [column.header for column in columns[1:]]
