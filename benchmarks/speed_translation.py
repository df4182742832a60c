"""Translation's contests in speed.py, and the files that they need."""

import multiprocessing
from typing import Any

import numpy as np
from race import Entry
from speed_job import Job

from tf_mumt.results import AUTO, ENGINES, NETWORK
from tf_mumt.runs.folder import RunFolder

Teams = dict[str, list[Entry]]
WITH_RANDOM_WEIGHTS, WITH_THE_RUN = ("sentence", "greedy", "beam"), ("engines", "start")


def contests(job: Job, large: bool) -> dict[str, Teams]:
    def entries(maker: str, batches: list[int], **settings: Any) -> list[Entry]:
        return [Entry(maker, job, settings | {"batch": batch}) for batch in batches]

    def against_peer(beam: int, ours: list[int], theirs: list[int], tensorflow: list[Entry]) -> Teams:
        def peer(vocabulary_map: bool) -> list[Entry]:
            maker = "speed_ctranslate2.translating"
            settings = {"precision": "int8", "beam": beam, "vocabulary_map": vocabulary_map}
            # Splitting an op pays only on the largest batch, if at all, and on small ones it takes minutes.
            whole = entries(maker, theirs, **settings, threads_an_op=1)
            return whole + entries(maker, theirs[-1:], **settings, threads_an_op=2)

        return {
            "lite": entries("speed_lite.random_network", ours, beam=beam, convolution=True),
            "lite, no convolution": entries("speed_lite.random_network", ours, beam=beam, convolution=False),
            "CTranslate2 int8": peer(False),
            "CTranslate2 int8, with its vocabulary map": peer(True),
            "TensorFlow": tensorflow,
        }

    def by_engine(maker: str, first: str) -> Teams:
        engines = dict.fromkeys([first, *(each for each in ENGINES if each != AUTO)])
        return {engine: [Entry(maker, job, {"engine": engine})] for engine in engines}

    batch, batches = (32, [16, 64]) if large else (64, [16, 32, 64, 128])
    return {
        "sentence": against_peer(1, [1], [1], [Entry("speed_ours.one_sentence", job, {})]),
        "greedy": against_peer(1, batches[-2:], batches, entries("speed_ours.bulk", [batch], beam=1)),
        "beam": against_peer(4, batches[-3:-1], batches, entries("speed_ours.bulk", [batch], beam=4)),
        "engines": by_engine("speed_lite.trained", NETWORK),
        "start": {"import tensorflow": [Entry("speed_lite.importing_tensorflow", job, {})]}
        | by_engine("speed_lite.first_line", NETWORK),
    }


def export(job: Job, run: RunFolder, wanted: list[str]) -> None:
    """In a process that then ends, so that TensorFlow's threads are gone."""
    random, trained = (any(name in each for name in wanted) for each in (WITH_RANDOM_WEIGHTS, WITH_THE_RUN))
    if random or trained:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            pool.apply(_export, (job, run if trained else None, random))


def _export(job: Job, run: RunFolder | None, random: bool) -> None:
    import speed_ours

    from tf_mumt.export.lite.network import in_int8
    from tf_mumt.export.lite.publish import export_lite

    if run:
        export_lite(run, job.lite_file)
    for convolution in (False, True) if random else ():
        model, vocabulary, config = speed_ours.random_model(job, convolution)
        arrays = in_int8(model, vocabulary, job.lines[:16])
        np.savez(
            job.lite_arrays(convolution),
            config=config.model_dump_json(include={"languages", "model"}),
            **arrays,
        )
