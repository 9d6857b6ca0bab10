"""The errors whose message is meant for the user."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A call, file or data set that cannot be used. The message names the cause."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import of an optional dependency into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f'{error.name} is not installed. In lesionkit\'s folder, run: pip install ".[{extra}]"'
        ) from error
