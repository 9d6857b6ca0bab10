"""A request's photos and parameters, read into memory. No upload ever touches the disk."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass
from typing import NamedTuple

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from lesionkit.errors import InputError
from lesionkit.photo.decode import MAX_BYTES, PhotoError
from lesionkit.photo.photo import Photo
from lesionkit.photo.read import read_photo

STALL_SECONDS = 30


class File(NamedTuple):
    name: str | None
    content: bytes


@dataclass(frozen=True)
class Upload:
    """`fields` holds the query's parameters and the form's. A bare body is the file `photo`."""

    files: dict[str, File]
    fields: dict[str, str]

    def only_file(self) -> File:
        """Under whatever field name, since there is no other to mistake it for."""
        if len(self.files) != 1:
            raise InputError("Send one photo: as the request's body, or as the file `photo` of a form.")
        return next(iter(self.files.values()))

    def photo(self, field: str, called: str) -> Photo:
        if field not in self.files:
            raise InputError(f"The form has no file `{field}`.")
        try:
            return read_photo(self.files[field].content)
        except PhotoError as error:
            raise PhotoError(f"The {called} photo cannot be read. {error}") from error


class _MemoryParser(MultiPartParser):
    # The default moves any file above a megabyte into the temporary folder.
    spool_max_size = MAX_BYTES + 1


async def read_upload(request: Request, hold: Callable[[int], None]) -> Upload:
    """`hold` is told of the bytes as they come, and may refuse them."""
    _check_length(int(request.headers.get("content-length", 0)))
    chunks, fields = _chunks(request, hold), dict(request.query_params)
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        return Upload({"photo": File(None, b"".join([chunk async for chunk in chunks]))}, fields)
    try:
        form = await _MemoryParser(request.headers, chunks, max_files=2, max_fields=20).parse()
    except MultiPartException as error:
        raise HTTPException(400, f"The form cannot be read: {error.message}") from error
    files = {}
    for field, value in form.multi_items():
        if not isinstance(value, UploadFile):
            fields[field] = value
        elif field in files:
            raise InputError(f"The form has two files named `{field}`. Send each photo in its own request.")
        else:
            files[field] = File(value.filename, await value.read())
            await value.close()
    return Upload(files, fields)


async def _chunks(request: Request, hold: Callable[[int], None]) -> AsyncGenerator[bytes]:
    stream, length = request.stream(), 0
    while True:
        try:
            async with asyncio.timeout(STALL_SECONDS):
                chunk = await anext(stream, None)
        except TimeoutError:
            raise HTTPException(408, f"The upload stalled for {STALL_SECONDS} seconds.") from None
        if chunk is None:
            return
        length += len(chunk)
        _check_length(length)
        hold(len(chunk))
        yield chunk


def _check_length(length: int) -> None:
    if length > MAX_BYTES:
        raise HTTPException(413, f"The upload is too large; the limit is {MAX_BYTES // 10**6} MB.")
