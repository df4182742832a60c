"""What a request asks, from JSON, a form or the query string."""

import asyncio
import json
from typing import Annotated, Any, Literal, NamedTuple, Self
from urllib.parse import parse_qs

from pydantic import BaseModel, Field, InstanceOf, SkipValidation, ValidationError, WithJsonSchema
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request

from tf_mumt.languages import LONGEST_TAG
from tf_mumt.translation.limits import REQUEST_BYTES, REQUEST_TEXTS, TEXT_BYTES, WIDEST_BEAM

BODY_SECONDS = 30
UPLOAD_BYTES = 8 * REQUEST_BYTES
# Many clients read no answer until they have sent everything, so a body up to this size is read to be refused.
DRAINED_BYTES = 16 * REQUEST_BYTES
MOST_FIELDS = REQUEST_TEXTS + 64

Fields = dict[str, Any]
Tag = Annotated[str, Field(max_length=LONGEST_TAG)]


class Upload(NamedTuple):
    name: str
    data: bytes


class Asked(BaseModel):
    api_key: SkipValidation[str] = Field("", description="the server's key, if it has one")

    @classmethod
    def of(cls, fields: Fields) -> Self:
        """As in LibreTranslate, an empty field counts as missing."""
        try:
            return cls.model_validate({name: fields[name] for name in cls.model_fields if fields.get(name)})
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0])
            fault = "is missing or empty" if first["type"] == "missing" else "is not valid"
            wanted = cls.model_fields[name].description
            raise HTTPException(400, f"The field {name} {fault}. Give {wanted}.") from None


class Texts(Asked):
    q: str | Annotated[list[str], Field(fail_fast=True)] = Field(description="a text or a list of texts")

    @property
    def texts(self) -> list[str]:
        return [self.q] if isinstance(self.q, str) else self.q


class Directed(Asked):
    source: Tag = Field(description="a language's code, or auto")
    target: Tag = Field(description="a language's code")


class Translation(Directed, Texts):
    format: Literal["text", "html"] = Field("text", description="text or html")
    alternatives: int = Field(
        0, ge=0, lt=WIDEST_BEAM, description=f"a whole number from 0 to {WIDEST_BEAM - 1}"
    )


class FileTranslation(Directed):
    file: Annotated[InstanceOf[Upload], WithJsonSchema({"type": "string", "format": "binary"})] = Field(
        description="a file with its name, as multipart/form-data"
    )


def overloaded() -> HTTPException:
    return HTTPException(503, "The server has too much to do. Try again soon.", {"Retry-After": "5"})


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


async def read_fields(request: Request, most_bytes: int) -> Fields:
    body = await _read_body(request, most_bytes)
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


async def _read_body(request: Request, most_bytes: int) -> bytes:
    chunks, size = [], 0
    declared = int(request.headers.get("content-length", 0))
    try:
        async with asyncio.timeout(BODY_SECONDS):
            if declared <= DRAINED_BYTES:
                async for chunk in request.stream():
                    size += len(chunk)
                    if size <= most_bytes:
                        chunks.append(chunk)
                    elif size > DRAINED_BYTES:
                        break
    except TimeoutError:
        raise HTTPException(408, f"The request did not arrive within {BODY_SECONDS} seconds.") from None
    if max(size, declared) > most_bytes:
        raise HTTPException(413, f"The request has over {most_bytes:,} bytes. Send less at a time.")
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

    async def read(value: str | UploadFile) -> str | Upload:
        return value if isinstance(value, str) else Upload(value.filename or "", await value.read())

    again = Request(request.scope, receive)
    async with again.form(max_files=1, max_fields=MOST_FIELDS, max_part_size=REQUEST_BYTES) as form:
        names = form.keys() & {*Translation.model_fields, *FileTranslation.model_fields}
        return _single({name: [await read(each) for each in form.getlist(name)] for name in names})


def _single(lists: dict[str, list]) -> Fields:
    """A field that is repeated stays a list."""
    return {name: values if len(values) > 1 else values[0] for name, values in lists.items()}
