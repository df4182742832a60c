"""The shapes of LibreTranslate's answers."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict  # pydantic takes typing's only from Python 3.12


class Health(TypedDict):
    status: Literal["ok"]


class Named(TypedDict):
    code: str
    name: str


class Listed(Named):
    targets: list[str]


class Defaults(TypedDict):
    source: Named
    target: Named


class Settings(TypedDict):
    charLimit: int
    frontendTimeout: int
    apiKeys: bool
    keyRequired: bool
    suggestions: bool
    filesTranslation: bool
    supportedFilesFormat: list[str]
    language: Defaults


class Detection(TypedDict):
    language: str
    confidence: float


class Translated(TypedDict):
    """Each part is a list if `q` is one."""

    translatedText: str | list[str]
    alternatives: NotRequired[list[str] | list[list[str]]]
    detectedLanguage: NotRequired[Detection | list[Detection]]


class TranslatedFile(TypedDict):
    translatedFileUrl: str
    notices: list[str]


class Refusal(TypedDict):
    error: str
