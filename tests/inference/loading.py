"""One translator a model for the whole process, since tracing its searches takes seconds."""

from functools import cache

from tf_mumt import Translator

load_once = cache(Translator.load)
