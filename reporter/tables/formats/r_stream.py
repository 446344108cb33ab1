"""R's serialised objects, parsed by rdata and simplified to values with attributes. Nothing in them is evaluated."""

import struct
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from reporter.errors import InputError
from reporter.tables import limits
from reporter.tables.raw import TextCells, number_text

_STRINGS, _WEAK, _RAW = 16, 23, 24
_LATIN1, _UTF8 = 1 << 2, 1 << 3
# Unbound values, the base namespace, and references to packages and persistent objects, which rdata leaves out.
_MARKERS, _NAMED_REFERENCES = (250, 252), (247, 248)


@dataclass(frozen=True, eq=False)
class RValue:
    """`data` is an array, Cells for strings, a list of RValue, or None for code and environments."""

    type: str
    data: Any
    attributes: dict[str, "RValue"] = field(default_factory=dict)

    def texts(self, attribute: str) -> list[str | None]:
        return self.attributes[attribute].strings() if attribute in self.attributes else []

    def strings(self) -> list[str | None]:
        if not isinstance(self.data, TextCells):
            return []
        return [self.data.texts[i] if i >= 0 else None for i in self.data.values.tolist()]


@dataclass(frozen=True, eq=False)
class _Strings:
    """The distinct strings' encoding flags and bytes, with None for NA, and each element's position in them."""

    flags: list[int]
    distinct: list[bytes | None]
    values: list[int]


def _scan_strings(content: bytes, at: int, count: int) -> tuple[_Strings, int]:
    """Equal strings share one entry, where rdata would build an object for each."""
    seen: dict[bytes, int] = {}
    values, length = [], struct.Struct(">i").unpack_from
    for _ in range(count):
        (size,) = length(content, at + 4)
        end = at + 8 + size if size > 0 else at + 8
        values.append(seen.setdefault(content[at:end], len(seen)))
        at = end
    return _Strings([key[2] >> 4 for key in seen], [None if key[4] == 255 else key[8:] for key in seen], values), at


def _xdr_parser(content: bytes, start: int) -> Any:
    """rdata has no public way to replace its reading of strings, which is why its version is held so closely."""
    from rdata.parser import _parser as core
    from rdata.parser._xdr import ParserXDR

    class Parser(ParserXDR):
        def parse_int(self) -> int:
            return struct.unpack(">i", self.file.read(4))[0]

        def parse_R_object(
            self, reference_list: Any = None, bytecode_rep_list: Any = None, info_int: Any = None
        ) -> Any:
            references = [] if reference_list is None else reference_list
            kind = content[self.file.tell() + 3]
            in_code = info_int is not None and core.RObjectType(info_int) in core.BYTECODE_SPECIAL_SET
            if not in_code:
                # As in R's serialize.c, whatever is not itself code is read afresh, even inside bytecode.
                bytecode_rep_list = info_int = None
            if in_code or kind not in (_STRINGS, _RAW, _WEAK, *_MARKERS, *_NAMED_REFERENCES):
                return super().parse_R_object(references, bytecode_rep_list, info_int)
            flags, value = self.parse_int(), None
            if kind == _RAW:
                self.file.read(self.parse_int())
            elif kind not in (*_MARKERS, _WEAK):
                count = self.parse_int() if kind == _STRINGS else self.parse_int() + self.parse_int()
                value, end = _scan_strings(content, self.file.tell(), count)
                self.file.seek(end)
            info = core.parse_r_object_info(flags if kind == _STRINGS else 0)
            attributes = self.parse_R_object(references, bytecode_rep_list) if flags & 1 << 9 else None
            parsed = core.RObject(info=info, value=value, attributes=attributes, tag=None)
            if kind in (_WEAK, *_NAMED_REFERENCES):
                references.append(parsed)
            return parsed

    parser = Parser(memoryview(content), expand_altrep=False, altrep_constructor_dict={})
    parser.file.seek(start)
    return parser


def is_r(content: bytes) -> bool:
    return content.startswith((b"RDX2\n", b"RDX3\n", b"RDA2", b"RDA3", b"RDB2\n", b"RDB3\n", b"X\n\0\0\0")) or (
        content[:8].replace(b"\r", b"").startswith((b"A\n2\n", b"A\n3\n", b"B\n\2\0", b"B\n\3\0"))
        and (content[:1] == b"B" or content[4:16].strip()[:6].isdigit())
    )


def parse_r(content: bytes, encoding: str | None) -> RValue:
    """The object in an .rds file, or the objects in a workspace as a named list."""
    start = content.index(b"\n") + 1 if content.startswith(b"RD") else 0
    if content.startswith(b"X\n", start):
        parsed = _xdr_parser(content, start + 2).parse_all()
    else:
        from rdata.parser import parse_data

        parsed = parse_data(content, expand_altrep=False, extension=".rda" if start else ".rds")
    simplifier = _Simplifier(encoding or parsed.extra.encoding)
    if not content.startswith(b"RD"):
        return simplifier.value(parsed.object)
    objects = simplifier.pairs(parsed.object)
    return RValue("VEC", list(objects.values()), {"names": RValue("STR", TextCells.of("", objects))})


@dataclass(frozen=True)
class _Simplifier:
    encoding: str | None

    def value(self, item: Any) -> RValue:
        kind = item.info.type.name
        if kind == "ALTREP":
            return self._expanded(*item.value)
        if kind == "STR":
            data: Any = self._cells(item.value)
        elif kind == "VEC":
            data = [self.value(element) for element in item.value]
        elif kind in ("LGL", "INT", "REAL"):
            data = item.value
        elif kind == "S4":
            data = None
        else:
            return RValue(kind, None)
        return RValue(kind, data, self.pairs(item.attributes))

    def pairs(self, item: Any) -> dict[str, RValue]:
        found = {}
        while item is not None and item.info.type.name == "LIST":
            found[self._symbol(item.tag)] = self.value(item.value[0])
            item = item.value[1]
        return found

    def _symbol(self, item: Any) -> str:
        name = (item.referenced_object or item).value
        return self._texts([name.info.gp], [name.value])[0] or ""

    def _cells(self, strings: Any) -> TextCells:
        if not isinstance(strings, _Strings):
            strings = _Strings([s.info.gp for s in strings], [s.value for s in strings], list(range(len(strings))))
        cells = TextCells.of("", self._texts(strings.flags, strings.distinct))
        return TextCells("", cells.texts, cells.values[np.array(strings.values, np.intp)], declared=True)

    def _texts(self, flags: list[int], strings: list[bytes | None]) -> list[str | None]:
        """R marks a string as UTF-8 or Latin-1, or leaves it in the encoding of the machine that wrote it."""
        if b"".join(filter(None, strings)).isascii():
            return [None if raw is None else raw.decode() for raw in strings]
        marked = [(mark & (_UTF8 | _LATIN1), raw) for mark, raw in zip(flags, strings, strict=True)]
        unmarked = b"\n".join(raw for mark, raw in marked if raw and not mark)
        native = self.encoding if self.encoding not in (None, "ANSI_X3.4-1968", "ASCII", "US-ASCII") else None
        if not native and not unmarked.isascii():
            from reporter.tables.formats.dialect import encoding_of

            native = encoding_of(unmarked)
        codecs = {0: native or "utf-8", _LATIN1: "cp1252", _UTF8: "utf-8"}
        return [None if raw is None else raw.decode(codecs[mark], "replace") for mark, raw in marked]

    def _expanded(self, info: Any, state: Any, attributes: Any) -> RValue:
        """R's compact forms: sequences, wrappers, and numbers that stand for their own text."""
        name, extras = self._symbol(info.value[0]), self.pairs(attributes)
        if name in ("compact_intseq", "compact_realseq"):
            count, first, step = state.value
            limits.check_shape(int(count), 1)
            return RValue("INT" if name == "compact_intseq" else "REAL", first + step * np.arange(count), extras)
        if not name.startswith(("wrap_", "deferred_string")):
            raise InputError(f"it holds a vector of the kind {name!r}, which needs its R package. Save it as CSV.")
        inner = self.value(state.value[0])
        if name != "deferred_string":
            return RValue(inner.type, inner.data, extras)
        numbers = np.ma.filled(inner.data.astype(np.float64), np.nan).tolist()
        return RValue("STR", TextCells.of("", (None if x != x else number_text(x) for x in numbers), True), extras)
