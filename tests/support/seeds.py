"""Keeps the small files that tests give to the runner, as seeds for scripts/fuzz.

It does so only if WEEBILL_FUZZ_SEEDS names a folder for them.
"""

import os
import struct
import zlib
from collections.abc import Iterable
from pathlib import Path

_MOST_BYTES = 12_000
_IDENTIFIERS = {b"TFL3": "tflite", b"TOSA": "tosa", b"WBM1": "wbm"}


def _format_of(content: bytes) -> str | None:
    if content.startswith(b"\x93NUMPY"):
        return "npy"
    return _IDENTIFIERS.get(content[4:8], "onnx" if content.startswith(b"\x08") else None)


def keep(arguments: Iterable[object]) -> None:
    """Each test gives its first file of each format, so the order of tests does not matter."""
    folder, test = os.environ.get("WEEBILL_FUZZ_SEEDS"), os.environ.get("PYTEST_CURRENT_TEST")
    if not folder or not test or "test_node_cases" in test:  # Those files are ONNX's.
        return
    name = f"{Path(test.partition('::')[0]).stem}-{zlib.crc32(test.encode()):08x}"
    for path in arguments:
        if not isinstance(path, Path) or not path.is_file() or path.stat().st_size > _MOST_BYTES:
            continue
        content = path.read_bytes()
        kind = _format_of(content)
        if kind == "wbm" and len(content) >= 24:
            # What a cache adds after the file's stated size differs from run to run.
            content = content[: struct.unpack_from("<Q", content, 16)[0]]
        if kind and not (seed := Path(folder, kind, name)).exists():
            seed.parent.mkdir(parents=True, exist_ok=True)
            seed.write_bytes(content)
