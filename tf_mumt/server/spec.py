"""The API's description in OpenAPI, from the types of its requests and answers."""

from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter

from tf_mumt.server import answers, fields

_JSON, _FORM, _PARTS = "application/json", "application/x-www-form-urlencoded", "multipart/form-data"


def openapi() -> dict[str, Any]:
    schemas: dict[str, Any] = {}

    def content(shape: Any, *kinds: str) -> dict[str, Any]:
        schema = TypeAdapter(shape).json_schema(ref_template="#/components/schemas/{model}")
        schemas.update(schema.pop("$defs", {}))
        return {"content": {kind: {"schema": schema} for kind in kinds}}

    def get(summary: str, answer: Any, kind: str = _JSON, **more: Any) -> dict[str, Any]:
        responses = {
            "200": {"description": "The answer"} | content(answer, kind),
            "default": {"description": "An error"} | content(answers.Refusal, _JSON),
        }
        return {"get": {"summary": summary, "responses": responses} | more}

    def post(summary: str, answer: Any, asked: type[fields.Asked], *kinds: str) -> dict[str, Any]:
        return {"post": get(summary, answer, requestBody={"required": True} | content(asked, *kinds))["get"]}

    name = {"name": "name", "in": "path", "required": True, "schema": {"type": "string"}}
    paths = {
        "/health": get("Whether the server is up", answers.Health),
        "/languages": get("The model's languages", list[answers.Listed]),
        "/frontend/settings": get("What the server takes", answers.Settings),
        "/spec": get("This description", dict),
        "/translate": post("Translate texts", answers.Translated, fields.Translation, _JSON, _FORM, _PARTS),
        "/detect": post(
            "Name a text's language", list[answers.Detection], fields.Texts, _JSON, _FORM, _PARTS
        ),
        "/translate_file": post("Translate a file", answers.TranslatedFile, fields.FileTranslation, _PARTS),
        "/download_file/{name}": get(
            "A translated file", bytes, "application/octet-stream", parameters=[name]
        ),
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "tf-mumt, with LibreTranslate's API", "version": version("tf-mumt")},
        "paths": paths,
        "components": {"schemas": schemas},
    }
