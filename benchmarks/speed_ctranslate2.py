"""CTranslate2's entries in speed_translation.py."""

import shutil

import ctranslate2
import numpy as np
import sentencepiece
from speed_lite import Job, Work

from tf_mumt.config.model import ModelConfig
from tf_mumt.runs.checkpoints import AVERAGE, VOCABULARY_MASK, chosen_checkpoint
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.lexicon_shape import commonest_count
from tf_mumt.runs.settings import read_config
from tf_mumt.text.pieces import RESERVED
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.training.preparing.lexicon import LexiconCounts

VOCABULARY = "vocabulary.model"


def translating(job: Job, beam: int, batch: int, threads_an_op: int) -> Work:
    pieces = sentencepiece.SentencePieceProcessor(str(job.peer_model / VOCABULARY))
    translator = ctranslate2.Translator(
        str(job.peer_model),
        compute_type="int8",
        intra_threads=threads_an_op,
        inter_threads=2 // threads_an_op,
        max_queued_batches=-1,
    )

    def translate(lines: list[str], lengths: list[int]) -> list[str]:
        """A batch's outputs all have its mean length, so none waits for another."""
        sources = [[*row, "</s>"] for row in pieces.encode(lines, out_type=str, num_threads=1)]
        order, results = sorted(range(len(lines)), key=lambda row: -len(sources[row])), []
        for start in range(0, len(lines), batch):
            rows = order[start : start + batch]
            length = round(sum(lengths[row] for row in rows) / len(rows))
            results += translator.translate_batch(
                [sources[row] for row in rows],
                beam_size=beam,
                use_vmap=True,
                min_decoding_length=length,
                max_decoding_length=length,
                asynchronous=True,
            )
        return pieces.decode([each.result().hypotheses[0] for each in results], num_threads=1)

    return lambda: sum(len(translate(job.lines[rows], job.lengths[rows])) for rows in job.requests(batch))


def save_model(run: RunFolder, job: Job) -> None:
    config, arrays = read_config(run), chosen_checkpoint(run).arrays
    pieces, target = (
        np.array(Vocabulary.load(run.vocabulary).pieces(), object),
        config.languages.index(job.target),
    )
    lexicon = LexiconCounts.among(arrays, AVERAGE)
    unigrams = lexicon.log_unigrams.reshape(len(config.languages), -1)[target]
    common = np.r_[:RESERVED, RESERVED + np.argsort(-unigrams[RESERVED:])][
        : commonest_count(config.model.width)
    ]
    is_written = arrays[VOCABULARY_MASK][target].copy()
    is_written[common] = True
    _spec(config.model, pieces.tolist(), pieces[is_written].tolist()).save(str(job.peer_model))
    shutil.copy(run.vocabulary, job.peer_model / VOCABULARY)

    candidates = lexicon.candidates.reshape(len(config.languages), len(pieces), -1)[target]
    is_listed = is_written[candidates] & ~np.isin(candidates, common)
    # The row with no source piece has the common ones.
    rows = [
        ("", common),
        *((key, row[own]) for key, row, own in zip(pieces, candidates, is_listed, strict=True)),
    ]
    text = "".join(f"{key}\t{' '.join(pieces[row])}\n" for key, row in rows if len(row))
    (job.peer_model / "vmap.txt").write_text(text, encoding="utf-8")


def _spec(settings: ModelConfig, sources: list[str], targets: list[str]) -> ctranslate2.specs.TransformerSpec:
    width, hidden, rng = settings.width, settings.feed_forward or 4 * settings.width, np.random.default_rng(0)
    layers = settings.encoder_layers, settings.decoder_layers
    spec = ctranslate2.specs.TransformerSpec.from_config(layers, settings.heads, rms_norm=True)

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
    spec.encoder.embeddings[0].weight = matrix(len(sources), width)
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = matrix(len(targets), width)
    spec.register_source_vocabulary(sources)
    spec.register_target_vocabulary(targets)
    spec.config.decoder_start_token = spec.config.bos_token = "</s>"
    spec.validate()
    spec.optimize()
    return spec
