"""Translation for languages that have no parallel text."""

from typing import TYPE_CHECKING, Any

from tf_mumt.errors import MumtError

if TYPE_CHECKING:
    from tf_mumt.inference.translator import Translator

__all__ = ["MumtError", "Translator"]


def __getattr__(name: str) -> Any:
    # TensorFlow takes seconds to import, and most commands never need it.
    if name == "Translator":
        from tf_mumt.tensorflow_startup import import_quietly

        import_quietly()
        from tf_mumt.inference.translator import Translator

        return Translator
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
