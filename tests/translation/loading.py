"""One translator a model for the whole process, since tracing its searches takes seconds."""

import shutil
from functools import cache

from tf_mumt import Translator
from tf_mumt.runs.engines import EngineChoice, GuideWeights, RescoringWeights, write_engines
from tf_mumt.runs.folder import RunFolder

load_once = cache(Translator.load)


@cache
def with_both_engines(trained_run):
    """A copy of the run with the network for en→fr, rescoring for en→de and the guided search for fr→de."""
    run = shutil.copytree(trained_run, trained_run.with_name("both"), dirs_exist_ok=True)
    weights = {("en", "de"): RescoringWeights(3, 2, 4), ("fr", "de"): GuideWeights(0.25, 0.1, 0.3, 0.7)}
    choice = EngineChoice({("en", "fr")}, set(weights), weights)
    write_engines(RunFolder(run), choice)
    return run
