"""Tell a whole picture from a copy that stopped early and left the rest of its file as zeros."""

import numpy as np

from lesionkit.photo.decode import PhotoError

TRUNCATED = "The file is truncated or damaged: part of the picture is missing."
_LONGEST_ZEROS = 64  # that a compressed picture may end in
_TIP_SHARE = 0.35  # of a row, at most, is lit where a round field of view ends


def without_padding(data: bytes) -> bytes:
    """A compressed picture less its trailing zeros, so that its decoder notices if they stand for pixels."""
    if not data.endswith(bytes(_LONGEST_ZEROS)):
        return data
    return data[: len(data.rstrip(b"\0")) + _LONGEST_ZEROS // 4]


def check_last_rows(values: np.ndarray) -> None:
    """Refuse uncompressed rows, in the file's order, that end in zeros which are not a black frame.

    A frame has a twin at the other end, or begins with a whole row, or closes in on a round field.
    """
    if values[-1].any():
        return
    lit = values.reshape(*values.shape[:2], -1).any(axis=2)
    if len(rows := np.flatnonzero(lit.any(axis=1))):
        first, last = rows[0], rows[-1]
        twin = 2 * first >= len(lit) - 1 - last
        if not (twin or lit[last, -1] or (last > first and lit[last - 1].mean() < _TIP_SHARE)):
            raise PhotoError(TRUNCATED)
