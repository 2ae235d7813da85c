"""From a file, perhaps compressed, to its text."""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from reprorec.errors import ReprorecError

MAX_BYTES = 4 * 10**9
"""The largest text that is read, after decompression."""

OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": pa.input_stream,
}
NOT_TABLES = {
    rb"(?is)\s*(<!--.*?-->\s*)*<(!doctype|html|head|body|\?xml)": (
        "an HTML or XML page, not a table; download the data again"
    ),
    rb'\s*(\[\s*)?\{\s*"': "JSON, not a table; save it as CSV or Parquet",
    rb"\d+:\r?\n\d+,[1-5],\d{4}-": "in Netflix's layout; put it in data/netflix, and run that set",
    rb"version https://git-lfs": "a Git LFS pointer, not the data; run `git lfs pull`",
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "a workbook or an archive; save or unpack it as CSV",
    rb"(?s).{257}ustar[\x00 ]": "a tar archive; unpack it and name the file of ratings",
    rb"\x1f\x8b": "compressed with gzip; end its name with .gz",
}


@contextmanager
def reading(name: Path | str) -> Iterator[None]:
    """Turn the faults of reading a file or an archive into errors that name it."""
    try:
        yield
    except (
        OSError,
        EOFError,
        zlib.error,
        lzma.LZMAError,
        zipfile.BadZipFile,
        tarfile.TarError,
        pa.ArrowInvalid,
    ) as error:
        if isinstance(error, OSError) and error.strerror:
            raise ReprorecError(f"{name}: {error.strerror}") from None
        raise ReprorecError(f"{name} is cut off or damaged; get a new copy") from error


def read_text(path: Path, encoding: str) -> str:
    suffix = path.suffix.lower()
    with reading(path):
        if suffix == ".zip":
            with zipfile.ZipFile(path) as archive, _only_member(path, archive) as file:
                return decode(str(path), read_whole(path, file), encoding)
        with OPENERS[suffix](path) if suffix in OPENERS else path.open("rb") as file:
            return decode(str(path), read_whole(path, file), encoding)


def read_whole(name: Path | str, file: IO[bytes]) -> bytearray:
    data = bytearray()
    while chunk := file.read(1 << 20):
        data += chunk
        if len(data) > MAX_BYTES:
            raise ReprorecError(
                f"{name} holds over {MAX_BYTES / 1e9:g} GB of text; "
                "keep only the columns of user, item, rating and time, or save it as Parquet"
            )
    return data


def decode(name: str, data: bytes | bytearray, encoding: str) -> str:
    """The text of `data`, with "\\n" as its only line end and no byte-order mark."""
    start = data[:4096].removeprefix(b"\xef\xbb\xbf")
    for signature, what in NOT_TABLES.items():
        if re.match(signature, start):
            raise ReprorecError(f"{name} is {what}")
    remedy = "set `encoding`, such as latin-1, cp1252 or utf-16, or save it as UTF-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ReprorecError(f"{name}, line {line}: not {encoding.upper()} text; {remedy}") from None
    if "\0" in text:
        raise ReprorecError(f"{name} has zero bytes, so is not {encoding.upper()} text; {remedy}")
    if "\r" in text:
        text = text.replace("\r", "") if _only_crlf(text) else re.sub("\r\n?", "\n", text)
    return text.replace("\ufeff", "").removesuffix("\x1a")


def _only_crlf(text: str) -> bool:
    return re.search("\r[^\r\n]", text) is None


def _only_member(path: Path, archive: zipfile.ZipFile) -> IO[bytes]:
    files = [m for m in archive.infolist() if not m.is_dir() and "__MACOSX" not in m.filename]
    if len(files) != 1:
        raise ReprorecError(f"{path} holds {len(files)} files; unpack it and name the one to read")
    try:
        return archive.open(files[0])
    except RuntimeError:
        raise ReprorecError(f"{path} has a password or a rare compression; unpack it") from None
