"""addok's CSV uploads, on the file command's reader and writer. An upload stays in memory.

Importing this adds them to addok's dialect.
"""

import asyncio
import io
import re
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from http import HTTPStatus
from pathlib import PurePosixPath
from urllib.parse import quote

from fastapi import Request, Response
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.responses import StreamingResponse

from service.api.queues import Overloaded
from service.api.wire import read_body
from service.api.work import Work, work_of
from service.dialects.addok import dialect
from service.dialects.addok_rows import Lookup, ReverseLookup, SearchLookup, field
from service.errors import InvalidRequest
from service.files.chunks import chunks
from service.files.delimited import SEPARATORS, DelimitedWriter, read_delimited
from service.files.headers import is_header_data
from service.files.reading import text_encoding
from service.files.source import Source
from service.files.table import Table

MAX_UPLOAD_BYTES = 50 * 1024 * 1024
MAX_UPLOAD_ROWS = 1_000_000
MAX_UPLOAD_CELLS = 50_000_000

_MOST_FIELDS = 200
_LONGEST_FIELD = 1024
_LONGEST_FILE_NAME = 100
_ROWS_PER_TURN = 250
_PAUSE_SECONDS = 0.1
_OFF = ("", "0", "false", "off", "no")


class _MemoryParser(MultiPartParser):
    # Starlette would move any file of over a megabyte to disk.
    spool_max_size = MAX_UPLOAD_BYTES


class _Upload(Source):
    encoding_option = "the field encoding"


@dialect.endpoint("/search/csv", method="POST")
async def search_csv(request: Request) -> Response:
    return await _answer(request, SearchLookup)


@dialect.endpoint("/reverse/csv", method="POST")
async def reverse_csv(request: Request) -> Response:
    return await _answer(request, ReverseLookup)


async def _answer(request: Request, kind: type[Lookup]) -> Response:
    """The whole file is checked first, so that a fault gets its status. Then the answer streams."""
    form, work = await _form(request), work_of(request)
    if not isinstance(data := form.get("data"), UploadFile):
        raise InvalidRequest("The field data must be a CSV file.")
    encoding = text_encoding(field(form, "encoding") or "utf-8").removesuffix("-sig")
    source = _Upload(data.file, "The file", encoding, may_be_gzipped=False)

    def check() -> tuple[Table, Lookup]:
        table = _table(source, form, kind)
        return table, kind(form, table, request.state.resolver, work)

    table, lookup = await work.in_batch_queue(check)
    has_mark = table.origin.has_mark or (encoding == "utf-8" and field(form, "with_bom").lower() not in _OFF)
    table.origin = table.origin._replace(has_mark=has_mark)
    headers = {"Content-Disposition": _attachment(data.filename or "")}
    pieces = _pieces(table, lookup, encoding)
    return StreamingResponse(_in_turns(work, lambda: next(pieces, b"")), 200, headers, f"text/csv; charset={encoding}")


async def _form(request: Request) -> FormData:
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise InvalidRequest("Send the file as multipart/form-data, in the field data.")
    if request.scope["query_string"]:
        raise InvalidRequest("This endpoint takes its options as form fields, not in the URL.")
    try:
        body = await read_body(request, MAX_UPLOAD_BYTES)
    except HTTPException as error:
        is_too_large = error.status_code == HTTPStatus.REQUEST_ENTITY_TOO_LARGE
        raise (_too_large(f"{MAX_UPLOAD_BYTES:,} bytes") if is_too_large else error) from None

    async def whole() -> AsyncGenerator[bytes, None]:
        yield body

    parser = _MemoryParser(request.headers, whole(), max_files=1, max_fields=_MOST_FIELDS, max_part_size=_LONGEST_FIELD)
    try:
        return await parser.parse()
    except MultiPartException as error:
        raise InvalidRequest(f"The form cannot be read. {error.message} The field data needs a file name.") from None


def _table(source: Source, form: FormData, kind: type[Lookup]) -> Table:
    separator, quote_mark = field(form, "delimiter"), field(form, "quote") or '"'
    if len(separator) > 1 or len(quote_mark) > 1 or separator == quote_mark or {separator, quote_mark} & set("\r\n"):
        raise InvalidRequest("delimiter and quote must be two different single characters.")
    table = read_delimited(source, kind.wanted(form), separator or SEPARATORS, quote_mark)
    table.survey(MAX_UPLOAD_ROWS + 1)
    if table.row_count is None or table.row_count * len(table.names) > MAX_UPLOAD_CELLS:
        raise _too_large(f"{MAX_UPLOAD_ROWS:,} rows and {MAX_UPLOAD_CELLS:,} cells")
    if is_header_data(table, kind.wanted(form)):
        raise InvalidRequest(f"Row {len(table.top)} looks like data, not a header. Add a header, or name its columns.")
    return table


def _pieces(table: Table, lookup: Lookup, encoding: str) -> Iterator[bytes]:
    out = io.BytesIO()
    writer = DelimitedWriter(out, table, lookup.names_beside(table.names), table.origin, encoding)
    for chunk in chunks(table, lookup.ask, _ROWS_PER_TURN):
        writer.write(chunk.rows, chunk.results(lookup.answer(chunk.items), lookup.failure))
        yield out.getvalue()
        out.seek(0)
        out.truncate()
    writer.finish()
    yield out.getvalue()


async def _in_turns(work: Work, next_piece: Callable[[], bytes]) -> AsyncIterator[bytes]:
    """Each piece queues like any batch, so a long file holds up no other. Once begun, it waits out a full queue."""
    while True:
        try:
            if not (piece := await work.in_batch_queue(next_piece)):
                return
            yield piece
        except Overloaded:
            await asyncio.sleep(_PAUSE_SECONDS)


def _attachment(file_name: str) -> str:
    name = f"{PurePosixPath(file_name).stem[:_LONGEST_FILE_NAME] or 'data'}.geocoded.csv"
    plain = re.sub(r"[^\w .-]", "_", name, flags=re.ASCII)
    return f'attachment; filename="{plain}"' + ("" if plain == name else f"; filename*=UTF-8''{quote(name, safe='')}")


def _too_large(limit: str) -> HTTPException:
    detail = f"The file is too large: an upload may have {limit}. `waypost geocode --input` takes any size."
    return HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, detail)
