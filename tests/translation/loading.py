"""One translator a model for the whole process, since tracing its searches takes seconds."""

import shutil
from functools import cache

from tf_mumt import Translator
from tf_mumt.runs.engines import EngineChoice, RescoringWeights, write_engines
from tf_mumt.runs.folder import RunFolder

load_once = cache(Translator.load)


@cache
def with_both_engines(trained_run):
    """A copy of the run in which the network did best from English to French, and rescoring from English to German."""
    run = shutil.copytree(trained_run, trained_run.with_name("both"), dirs_exist_ok=True)
    choice = EngineChoice({("en", "fr")}, {("en", "de")}, {("en", "de"): RescoringWeights(3, 2, 4)})
    write_engines(RunFolder(run), choice)
    return run
