"""Long columns of plain numbers in text, converted by Arrow's kernels."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter.tables.formats.arrow import to_numpy
from reporter.tables.table import Column
from reporter.tables.types import numbers
from reporter.tables.types.amounts import CODE
from reporter.tables.types.cells import FEW
from reporter.tables.types.missing_values import is_gap_among_numbers, is_non_detect


def plain_numbers(name: str, chunks: pa.ChunkedArray, decimal: str, shown: bool) -> Column | None:
    """The column, if every cell is a number that needs no judgement or a usual spelling of missing.

    This is a short cut for long columns: the typing step gives the same answer, one distinct text at a time.
    `shown` says that the file leaves no doubt of the decimal mark.
    """
    if pa.types.is_floating(chunks.type):
        return Column(name, "numeric", to_numpy(chunks, np.float64, np.nan))
    first = [text.strip() for text in chunks[:20].to_pylist() if text]
    if not all(numbers.is_number(text) or is_gap_among_numbers(text) for text in first):
        return None
    strings = chunks.combine_chunks()
    if decimal == "," and pc.any(pc.match_substring_regex(strings, r"\.[0-9]")).as_py():
        return None
    # 1.403 may be thousands, which the typing step weighs.
    marked = pc.match_substring(strings, decimal)
    if (
        marked.true_count
        and (marked.false_count or not shown)
        and not numbers.evident_decimal(map(numbers.written, first))
    ):
        thousands = pc.match_substring_regex(strings, r"^ *-?[1-9][0-9]{0,2}[.,][0-9]{3} *$")
        whole = pc.match_substring_regex(strings, r"^ *-?[1-9][0-9]* *$")
        if thousands.true_count == marked.true_count and (whole.true_count or not shown):
            return None
    values, spelled = _cast(strings, decimal), []
    if values is None:
        strings = pc.ascii_trim_whitespace(strings)
        plain = pc.match_substring_regex(strings, rf"^([-+]?[0-9]+([{decimal}][0-9]*)?([eE][-+]?[0-9]+)?)?$")
        others = strings.filter(pc.invert(plain))
        spelled = pc.unique(others).to_pylist()
        if not all(map(is_gap_among_numbers, spelled)) or any(map(is_non_detect, spelled)):
            return None
        values = _cast(_where(plain, strings), decimal)
    if values is None or (spelled and len(np.unique(values)) <= FEW + 1):
        return None
    if _has_codes(strings) and not (values > np.floor(values)).any():
        return None
    column, spellings = Column(name, "numeric", values), sorted(set(spelled) - {"NA"})
    return column.noting("missing_spellings", spellings=spellings[:5]) if spellings else column


def _has_codes(strings: pa.Array) -> bool:
    """Whether any cell has a leading zero, or more digits than a float keeps."""
    lengths = to_numpy(pc.binary_length(strings), np.int32, 0)
    zeros = to_numpy(pc.starts_with(strings, "0").cast(pa.int8()), np.int8, 0)
    if not ((lengths > 15) | ((lengths > 1) & (zeros > 0))).any():
        return False
    return bool(pc.any(pc.match_substring_regex(strings, f"^({CODE.pattern})$")).as_py())


def _where(kept: pa.Array, strings: pa.Array) -> pa.Array:
    return pc.if_else(kept, strings, pa.nulls(len(strings), pa.string()))


def _cast(strings: pa.Array, decimal: str) -> np.ndarray | None:
    has_text = pc.cast(pc.binary_length(strings), pa.bool_())
    strings = _where(has_text, strings) if has_text.false_count else strings
    strings = pc.replace_substring(strings, ",", ".") if decimal == "," else strings
    try:
        return to_numpy(pc.cast(strings, pa.float64()), np.float64, np.nan)
    except pa.ArrowInvalid:
        return None
