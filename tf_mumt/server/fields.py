"""What a request asks, from JSON, a form or the query string."""

import asyncio
import json
from typing import Annotated, Any, Literal, Self
from urllib.parse import parse_qs

from pydantic import BaseModel, Field, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request

from tf_mumt.languages import LONGEST_TAG
from tf_mumt.translation.limits import REQUEST_BYTES, REQUEST_TEXTS, TEXT_BYTES, WIDEST_BEAM

BODY_SECONDS = 30
# Many clients read no answer until they have sent everything, so a body up to this size is read to be refused.
DRAINED_BYTES = 16 * REQUEST_BYTES
MOST_FIELDS = REQUEST_TEXTS + 64

Fields = dict[str, Any]
Tag = Annotated[str, Field(max_length=LONGEST_TAG)]

_WANTED = {
    "q": "a text or a list of texts",
    "source": "a language's code, or auto",
    "target": "a language's code",
    "format": "text or html",
    "alternatives": f"a whole number from 0 to {WIDEST_BEAM - 1}",
}


class Texts(BaseModel):
    q: str | Annotated[list[str], Field(fail_fast=True)]

    @classmethod
    def of(cls, fields: Fields) -> Self:
        """As in LibreTranslate, an empty field counts as missing."""
        try:
            return cls.model_validate({name: fields[name] for name in cls.model_fields if fields.get(name)})
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0])
            fault = "is missing or empty" if first["type"] == "missing" else "is not valid"
            raise HTTPException(400, f"The field {name} {fault}. Give {_WANTED[name]}.") from None

    @property
    def texts(self) -> list[str]:
        return [self.q] if isinstance(self.q, str) else self.q


class Translation(Texts):
    source: Tag
    target: Tag
    format: Literal["text", "html"] = "text"
    alternatives: int = Field(0, ge=0, lt=WIDEST_BEAM)


def refuse_many(texts: list[str]) -> None:
    if len(texts) > REQUEST_TEXTS:
        raise HTTPException(
            413, f"There are {len(texts):,} texts; the limit is {REQUEST_TEXTS:,}. Send fewer at a time."
        )


def refuse_long(texts: list[str]) -> None:
    if (size := max((len(text.encode(errors="replace")) for text in texts), default=0)) > TEXT_BYTES:
        raise HTTPException(
            413, f"A text has {size:,} bytes; the limit is {TEXT_BYTES:,}. Break it into paragraphs."
        )


async def read_fields(request: Request) -> Fields:
    body = await _read_body(request)
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    try:
        if kind.endswith("json") or body.lstrip().startswith(b"{"):  # `curl -d` calls anything a form
            fields = _from_json(body)
        elif kind == "multipart/form-data":
            fields = await _from_multipart(request, body)
        else:
            fields = _from_form(body)
        return _from_form(request.scope["query_string"]) | fields
    except UnicodeDecodeError:
        raise HTTPException(400, "The request is not in UTF-8. Send it in that encoding.") from None


async def _read_body(request: Request) -> bytes:
    chunks, size = [], 0
    declared = int(request.headers.get("content-length", 0))
    try:
        async with asyncio.timeout(BODY_SECONDS):
            if declared <= DRAINED_BYTES:
                async for chunk in request.stream():
                    size += len(chunk)
                    if size <= REQUEST_BYTES:
                        chunks.append(chunk)
                    elif size > DRAINED_BYTES:
                        break
    except TimeoutError:
        raise HTTPException(408, f"The request did not arrive within {BODY_SECONDS} seconds.") from None
    if max(size, declared) > REQUEST_BYTES:
        raise HTTPException(413, f"The request has over {REQUEST_BYTES:,} bytes. Send less at a time.")
    return b"".join(chunks)


def _from_json(body: bytes) -> Fields:
    try:
        fields = json.loads(body)
    except UnicodeDecodeError:
        raise
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise HTTPException(400, 'The body is not a JSON object, such as {"q": "Hello", …}.')
    return fields


def _from_form(encoded: bytes) -> Fields:
    """Starlette's parser would read letters that are not escaped, as `curl -d` sends them, as Latin-1."""
    if encoded.count(b"&") >= MOST_FIELDS:
        raise HTTPException(413, f"The form has over {MOST_FIELDS:,} fields. Send fewer texts at a time.")
    return _single(parse_qs(encoded.decode(), keep_blank_values=True, errors="strict"))


async def _from_multipart(request: Request, body: bytes) -> Fields:
    async def receive() -> dict[str, Any]:
        return {"type": "http.request", "body": body}

    again = Request(request.scope, receive)
    async with again.form(max_files=0, max_fields=MOST_FIELDS, max_part_size=REQUEST_BYTES) as form:
        return _single({name: form.getlist(name) for name in form.keys() & {*_WANTED, "api_key"}})


def _single(lists: dict[str, list]) -> Fields:
    """A field that is repeated stays a list."""
    return {name: values if len(values) > 1 else values[0] for name, values in lists.items()}
