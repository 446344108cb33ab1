"""A zip archive of one JSON document and the arrays that it names. Nothing in it is code or a pickle."""

import io
import json
import zipfile
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, PlainSerializer, PlainValidator, SerializationInfo, ValidationInfo

DOCUMENT = "model.json"


def _array(dtype: type, value: Any, info: ValidationInfo) -> np.ndarray:
    """From an array, or from the name of a member of the archive that is being read."""
    if isinstance(value, str) and info.context:
        # Reading a member to its end is what checks its CRC.
        value = np.lib.format.read_array(io.BytesIO(info.context.read(value)), allow_pickle=False)
    return np.asarray(value).astype(dtype, order="C", casting="same_kind", copy=False)


def _member(value: np.ndarray, info: SerializationInfo) -> str:
    archive: zipfile.ZipFile = info.context  # type: ignore[assignment]
    name = f"arrays/{len(archive.filelist)}.npy"
    with archive.open(name, "w", force_zip64=True) as file:
        np.lib.format.write_array(file, value, allow_pickle=False)
    return name


Array = Annotated[np.ndarray, PlainValidator(partial(_array, np.float64)), PlainSerializer(_member)]
Integers = Annotated[np.ndarray, PlainValidator(partial(_array, np.int64)), PlainSerializer(_member)]
Bytes = Annotated[np.ndarray, PlainValidator(partial(_array, np.uint8)), PlainSerializer(_member)]


def write_archive(stored: BaseModel, path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        document = json.dumps(stored.model_dump(context=archive))
        archive.writestr(DOCUMENT, document)
