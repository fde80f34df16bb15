"""Packing an instrument into a zip, and unpacking it without trusting it."""

import hashlib
import io
import json
import math
import re
import tokenize
import zipfile
import zlib
from dataclasses import replace
from typing import Any

import numpy as np

from crimetrics.errors import InputError
from crimetrics.scoring.instrument import Instrument
from crimetrics.scoring.model_card import UNKNOWN_BASIS
from crimetrics.scoring.model_file.kinds import require
from crimetrics.scoring.model_file.migrations import VERSION, migrated
from crimetrics.scoring.model_file.records import DTYPES, Source, decode, encode
from crimetrics.scoring.model_file.soundness import check_instrument
from crimetrics.scoring.self_test import SelfTest
from crimetrics.scoring.support import Support

FORMAT = "crimetrics model"
MODEL, SUMS = "model.json", "SHA256SUMS"
MOST_BYTES = 2**29
MOST_JSON_BYTES = 2**24
MOST_MEMBERS = 1_000
TOO_LARGE = (
    f"is too large: a model file holds at most {MOST_BYTES >> 20} MB in {MOST_MEMBERS:,} parts, "
    f"of which {MOST_JSON_BYTES >> 20} MB is JSON. Use a smaller model, such as fewer or shallower trees."
)

_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, tokenize.TokenError),
    *(ValueError, LookupError, TypeError, SyntaxError, OverflowError, RuntimeError, EOFError, OSError),
)


class _Refusal(Exception):
    """The rest of a sentence that starts with the file's name."""


def to_bytes(instrument: Instrument) -> bytes:
    """The same instrument always gives the same bytes. A file that would not load is never made."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in _members(instrument).items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=1)
    from_bytes(stream.getvalue(), "The model to be saved")
    return stream.getvalue()


def check_savable(instrument: Instrument) -> None:
    """Refuse a model that is past the file's limits, without the cost of packing it."""
    sizes = {name: len(content) for name, content in _members(instrument).items()}
    if _is_too_large(sizes[MODEL], list(sizes.values())):
        raise InputError(f"the model {TOO_LARGE.removesuffix('.')}", "keep")
    check_instrument(instrument)


def fingerprint(instrument: Instrument) -> str:
    """A short code that changes with any number or word in the instrument."""
    # The basis repeats the card, and an older file gains one on opening.
    stated = replace(instrument, basis=UNKNOWN_BASIS)
    content = encode(
        stated, Instrument, lambda array: hashlib.sha256(array.tobytes()).hexdigest(), brief=True
    )
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]


def from_bytes(content: bytes, name: str) -> Instrument:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive, np.errstate(all="ignore"):
            return _unpack(archive)
    except _Refusal as refusal:
        raise InputError(f"{name} {refusal}", "model") from None
    except _DAMAGE as error:
        raise InputError(
            f"{name} is damaged, or is not a model file: {str(error)[:200].rstrip('.')}. "
            "Use a fresh copy of the model.crimetrics that weigh or compare wrote.",
            "model",
        ) from error


def _members(instrument: Instrument) -> dict[str, bytes]:
    arrays: dict[str, bytes] = {}

    def store(array: np.ndarray) -> str:
        name, stream = f"arrays/{len(arrays)}.npy", io.BytesIO()
        np.lib.format.write_array(stream, array, version=(1, 0), allow_pickle=False)
        arrays[name] = stream.getvalue()
        return name

    content = {
        "format": FORMAT,
        "format_version": VERSION,
        "instrument": encode(instrument, Instrument, store),
        "self_test": encode(SelfTest.of(_as_recorded(instrument)), SelfTest, store),
    }
    members = {MODEL: _readable(content).encode(), **arrays}
    return members | {SUMS: _sums(members)}


def _as_recorded(instrument: Instrument) -> Instrument:
    """With nothing inferred, so that a self-test checks the file and not the release that opens it."""
    return replace(instrument, support=instrument.support or Support())


def _readable(content: Any) -> str:
    """Indented, with each list of numbers on one line. No string holds a line break, so none can match."""
    text = json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False)
    return re.sub(r"\[\n[^\[\]{}\"]*\]", lambda found: f"[{' '.join(found[0][1:-1].split())}]", text) + "\n"


def _sums(members: dict[str, bytes]) -> bytes:
    return "".join(
        f"{hashlib.sha256(members[name]).hexdigest()}  {name}\n" for name in sorted(members)
    ).encode()


def _is_too_large(json_size: int, sizes: list[int]) -> bool:
    return len(sizes) > MOST_MEMBERS or sum(sizes) > MOST_BYTES or json_size > MOST_JSON_BYTES


def _unpack(archive: zipfile.ZipFile) -> Instrument:
    entries = archive.infolist()
    require(MODEL in archive.namelist(), f"it has no {MODEL}")
    if _is_too_large(archive.getinfo(MODEL).file_size, [entry.file_size for entry in entries]):
        raise _Refusal(TOO_LARGE)
    members = {entry.filename: _read(archive, entry) for entry in entries if not entry.is_dir()}
    content = json.loads(members[MODEL])
    require(isinstance(content, dict) and content.get("format") == FORMAT, "it does not name this format")
    version = content.get("format_version")
    require(type(version) is int and version > 0, "it has no format version")
    if version > VERSION:
        raise _Refusal(
            f"has format version {version}, which is newer than this crimetrics reads ({VERSION}). "
            "Upgrade crimetrics."
        )
    require(members.pop(SUMS, None) == _sums(members), "it has changed since it was saved")

    def fetch(name: str) -> np.ndarray:
        require(name in members, "an array is absent or used twice")
        return _array(members.pop(name))

    source = Source(version, fetch)
    instrument = migrated(decode(content.get("instrument"), Instrument, source, "instrument"), version)
    check_instrument(instrument)
    self_test = decode(content.get("self_test"), SelfTest, source, "self_test")
    require(
        self_test.passes(_as_recorded(instrument)),
        "its self-test cases do not get the risks that were saved with them",
    )
    return instrument


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    require(
        entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED), "it is packed in an unknown way"
    )
    # Asking for the stated size bounds the memory, whatever the entry would really unpack to.
    with archive.open(entry) as stream:
        return stream.read(entry.file_size)


def _array(content: bytes) -> np.ndarray:
    stream = io.BytesIO(content)
    require(np.lib.format.read_magic(stream) == (1, 0), "an array has an unknown layout")
    shape, by_column, dtype = np.lib.format.read_array_header_1_0(stream)
    require(dtype in DTYPES.values() and not by_column, "an array holds something other than plain numbers")
    require(
        math.prod(shape) * dtype.itemsize == len(content) - stream.tell(), "an array has the wrong length"
    )
    return np.frombuffer(content, dtype, offset=stream.tell()).reshape(shape)
