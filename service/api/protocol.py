"""Answers a request that is not valid HTTP, which never reaches the application, with a problem document too."""

from http import HTTPStatus

import orjson
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from service.api import problems

# The usual cause is an address pasted into a URL, as in `curl 'localhost:8000/geocode?q=Köln'`.
_DETAIL = "The request is not valid HTTP. A URL must be under 64 KiB, with spaces and all but ASCII percent-encoded."


class ProblemProtocol(HttpToolsProtocol):
    def send_400_response(self, msg: str) -> None:
        body = orjson.dumps(problems.problem(HTTPStatus.BAD_REQUEST, _DETAIL))
        headers = f"content-type: {problems.MEDIA_TYPE}\r\ncontent-length: {len(body)}\r\nconnection: close\r\n"
        self.transport.write(f"HTTP/1.1 400 Bad Request\r\n{headers}\r\n".encode() + body)
        self.transport.close()
