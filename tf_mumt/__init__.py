"""Translation for languages that have no parallel text."""

from typing import TYPE_CHECKING, Any

from tf_mumt.errors import MumtError

if TYPE_CHECKING:
    from tf_mumt.inference.translator import Translator

__all__ = ["MumtError", "Translator"]


def __getattr__(name: str) -> Any:
    # Imported when asked for, so that a command loads only what it uses.
    if name == "Translator":
        from tf_mumt.inference.translator import Translator

        return Translator
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
