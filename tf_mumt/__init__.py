"""Translation for languages that have little or no parallel text."""

from typing import TYPE_CHECKING, Any

import wrapt

from tf_mumt.errors import MumtError
from tf_mumt.keras_names import register_lazily

if TYPE_CHECKING:
    from tf_mumt.evaluation.api import evaluate
    from tf_mumt.training.improving.api import improve
    from tf_mumt.training.keras_api import prepare
    from tf_mumt.translation.translator import Translator

__all__ = ["MumtError", "Translator", "evaluate", "improve", "prepare"]

wrapt.register_post_import_hook(register_lazily, "keras")  # now if Keras is imported, or else when it is


def __getattr__(name: str) -> Any:
    # Imported when asked for, so that a command loads only what it uses.
    if name == "Translator":
        from tf_mumt.translation.translator import Translator

        return Translator
    if name == "evaluate":
        from tf_mumt.evaluation.api import evaluate

        return evaluate
    if name == "improve":
        from tf_mumt.training.improving.api import improve

        return improve
    if name == "prepare":
        from tf_mumt.tensorflow_startup import import_quietly

        import_quietly()
        from tf_mumt.training.keras_api import prepare

        return prepare
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
