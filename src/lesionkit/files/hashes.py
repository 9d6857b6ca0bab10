"""Names for contents."""

import hashlib
import json
import zlib
from typing import Any


def checksum(content: bytes) -> str:
    return f"{len(content):x}-{zlib.crc32(content):08x}"


def digest(content: bytes) -> str:
    """It begins with the `checksum`, which is all that a results folder of format 1 knows of a photo."""
    return f"{checksum(content)}-{hashlib.sha256(content).hexdigest()[:32]}"


def checksum_in(digest: str) -> str:
    return "-".join(digest.split("-")[:2])


def key_of(*parts: Any) -> str:
    """Of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
