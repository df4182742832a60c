"""CTranslate2's entries in speed.py."""

from collections.abc import Callable

import ctranslate2
import numpy as np
import sentencepiece
from speed_job import LENGTH, Job

Work = Callable[[], int]


def translating(
    job: Job, precision: str, beam: int, batch: int, threads_an_op: int, vocabulary_map: bool
) -> Work:
    pieces = sentencepiece.SentencePieceProcessor(model_proto=job.vocabulary)
    folder = job.scratch / "ctranslate2"
    if not folder.exists():
        folder.mkdir()
        _spec(job, pieces).save(str(folder))
        (folder / "vmap.txt").write_text(_vocabulary_map(job, pieces), encoding="utf-8")
    translator = ctranslate2.Translator(
        str(folder), compute_type=precision, intra_threads=threads_an_op, inter_threads=2 // threads_an_op
    )
    requests = job.requests(batch)

    def work() -> int:
        sources = [[*row, "</s>"] for row in pieces.encode(next(requests), out_type=str, num_threads=1)]
        results = translator.translate_batch(
            sources,
            max_batch_size=batch,
            beam_size=beam,
            use_vmap=vocabulary_map,
            min_decoding_length=LENGTH,
            max_decoding_length=LENGTH,
        )
        outputs = [result.hypotheses[0] for result in results]
        pieces.decode(outputs, num_threads=1)
        return sum(map(len, outputs))

    return work


def _vocabulary_map(job: Job, pieces: sentencepiece.SentencePieceProcessor) -> str:
    """Our shortlist. The row with no source piece has the common ones."""
    common, likely = (part[0].tolist() for part in job.shortlist)
    rows = [("", common), *((pieces.id_to_piece(piece), row) for piece, row in enumerate(likely) if any(row))]
    return "".join(f"{key}\t{' '.join(pieces.id_to_piece([*filter(None, row)]))}\n" for key, row in rows)


def _spec(job: Job, pieces: sentencepiece.SentencePieceProcessor) -> ctranslate2.specs.TransformerSpec:
    width, hidden, heads, layers = job.shape
    rng = np.random.default_rng(0)
    spec = ctranslate2.specs.TransformerSpec.from_config(layers, heads, rms_norm=True)

    def matrix(rows: int, columns: int) -> np.ndarray:
        return rng.normal(0, columns**-0.5, (rows, columns)).astype(np.float32)

    def fill(block: ctranslate2.specs.LayerSpec, linears: list, shapes: list[tuple[int, int]]) -> None:
        block.layer_norm.gamma = np.ones(width, np.float32)
        for linear, shape in zip(linears, shapes, strict=True):
            linear.weight = matrix(*shape)

    for stack in (spec.encoder, spec.decoder):
        fill(stack, [], [])
        for layer in stack.layer:
            fill(layer.self_attention, layer.self_attention.linear, [(3 * width, width), (width, width)])
            fill(layer.ffn, [layer.ffn.linear_0, layer.ffn.linear_1], [(hidden, width), (width, hidden)])
    for layer in spec.decoder.layer:
        fill(layer.attention, layer.attention.linear, [(width, width), (2 * width, width), (width, width)])
    spec.encoder.embeddings[0].weight = matrix(len(pieces), width)
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = matrix(len(job.outputs), width)
    spec.register_source_vocabulary(pieces.id_to_piece(list(range(len(pieces)))))
    spec.register_target_vocabulary(pieces.id_to_piece(job.outputs.tolist()))
    spec.config.decoder_start_token = spec.config.bos_token = "</s>"
    spec.validate()
    spec.optimize()
    return spec
