"""What `analyze` and `segment` share: the start of the process, and the summary."""

import math
import re
import sys
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from lesionkit.errors import InputError

if TYPE_CHECKING:
    from lesionkit.batch.summary import Summary


_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def numbers(option: str, text: str | None, form: str) -> Any:
    """A tuple with one number for each part of `form`, or None if the option is not given."""
    if text is None:
        return None
    try:
        values = tuple(float(part) for part in text.split(","))
    except ValueError:
        values = ()
    if len(values) != form.count(",") + 1 or not all(map(math.isfinite, values)):
        raise InputError(f"{option} takes the numbers {form}, not {text!r}.")
    return values


def say(lines: Iterable[str], *, aside: bool = False) -> None:
    """A file's name stays text: it can neither steer the terminal nor fail to be encoded."""
    stream = sys.stderr if aside else sys.stdout
    encoding = stream.encoding or "utf-8"
    for line in lines:
        text = _CONTROLS.sub(lambda control: repr(control[0])[1:-1], line)
        print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def prepare_process(**wanted: bool) -> None:
    """Call it before other imports: the gate, and the `wanted` bundled models, then load on other cores."""
    from lesionkit.models.model import bundled

    for name in ("suitability", *filter(wanted.get, wanted)):
        bundled(name).load_ahead()
    import cv2

    cv2.setNumThreads(1)  # each core has a photo of its own
    warnings.filterwarnings("ignore", module=r"PIL\.|pydicom\.")  # a damaged file gets its own message


def finish(summary: Summary) -> None:
    raise SystemExit(0 if summary.all_read else 1)
