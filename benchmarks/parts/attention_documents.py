"""`recipe: documents` against full attention on long paragraphs, for equal updates from one sentence-level network.

The paragraphs are English-French captions, joined. They grow during training, and both models get the same ones.
"""

# ruff: noqa: E402 (TensorFlow is imported as the commands import it)
import argparse
import os
import time
from pathlib import Path

import numpy as np
import sacrebleu

from tf_mumt.runs.settings import read_config
from tf_mumt.tensorflow_startup import import_quietly

os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
import_quietly()

from tf_mumt.config.loading import parse_config
from tf_mumt.config.train import OBJECTIVES
from tf_mumt.files.lines import read_lines
from tf_mumt.model.batch import Batch, StepInput
from tf_mumt.model.encoder_decoder import EncoderDecoder
from tf_mumt.model.loading import assign_weights
from tf_mumt.model.objectives import DIRECT
from tf_mumt.runs.checkpoints import AVERAGE
from tf_mumt.runs.folder import RunFolder
from tf_mumt.text.pieces import END, PAD
from tf_mumt.training.batches.prepared import open_prepared
from tf_mumt.training.batches.sampled_softmax import SoftmaxSampler
from tf_mumt.training.distribute.cluster import Cluster
from tf_mumt.training.distribute.strategy import make_strategy
from tf_mumt.training.initial_model import new_model
from tf_mumt.training.preparing.inheritance import Parent
from tf_mumt.training.preparing.sizing import filled, flat
from tf_mumt.training.state import averaged_weights
from tf_mumt.training.trainer import Trainer
from tf_mumt.translation.translator import Translator

VARIANTS = {"documents": [], "full": ["model.attention=full"]}
LONGEST = 32  # captions in a paragraph
CAPTIONS_A_STEP = 64
GROWING = 0.7  # the share of the updates in which the paragraphs grow
RATE = 0.004

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("run", type=RunFolder.open, help="a run on Multi30k-U with the default recipe")
parser.add_argument("data", type=Path, help="the folder that `mumt download multi30k` wrote")
parser.add_argument("--steps", type=int, default=500)
arguments = parser.parse_args()

data, stored = open_prepared(arguments.run), read_config(arguments.run)
(pairs,) = (corpus for corpus in data.corpora if corpus.kind == "parallel")
source_tag, target_tag = (stored.languages[each] for each in pairs.languages)
sampler = SoftmaxSampler(data, stored.train.softmax_samples)
strategy = make_strategy(1, Cluster())


def trainer(changes: list[str]) -> Trainer:
    text = {"monolingual": dict.fromkeys(stored.languages, "unread")}
    config = parse_config(
        {"recipe": "documents", "languages": stored.languages, "data": text}, Path(), changes
    )
    parent = Parent(arguments.run.path)
    config = filled(parent.fitted(config), flat(stored))
    with strategy.scope():
        model = new_model(config, data)
        own = model.named_arrays()
        assign_weights(model, own | parent.weights_for(config, data.vocabulary, own))
    return Trainer(model, data, Cluster())


def paragraphs(rows: np.ndarray, side: int) -> np.ndarray:
    """Ids [paragraphs, length], from the numbers [paragraphs, captions] of their captions."""
    joined = [ids[(ids != PAD) & (ids != END)] for ids in (pairs.text.read(each, side) for each in rows)]
    longest = max(map(len, joined))
    return np.array([[*ids, END, *[PAD] * (longest - len(ids))] for ids in joined], np.int32)


def step_input(step: int, captions: int) -> StepInput:
    seed, language = np.array([stored.seed, step]), pairs.languages[1]
    shape = (CAPTIONS_A_STEP // captions, captions)
    rows = np.random.default_rng(seed).choice(len(pairs.text.lengths()), shape, replace=False)
    source, target = paragraphs(rows, 0), paragraphs(rows, 1)
    columns = (np.full(len(rows), value, np.int32) for value in (language, DIRECT, 0, 0))
    weight = np.full(len(rows), 1 / np.count_nonzero(target), np.float32)
    sampled = sampler.sample(seed)
    sampled[language, target] = 1
    return StepInput(
        Batch(source, target, *columns, weight), np.ones(len(OBJECTIVES), np.float32), seed, sampled
    )


def test_paragraphs(tag: str, captions: int) -> list[str]:
    lines = list(read_lines(arguments.data / f"test.{tag}"))
    return [" ".join(lines[end - captions : end]) for end in range(captions, len(lines) + 1, captions)]


trainers = {name: trainer(changes) for name, changes in VARIANTS.items()}
seconds: dict[str, list[float]] = {name: [] for name in trainers}
for step in range(arguments.steps):
    progress = step / arguments.steps
    captions = round(2 * (LONGEST / 2) ** min(progress / GROWING, 1))
    given, losses = step_input(step, captions), []
    rate = np.float32(RATE * min((step + 1) / 20, 1, 3 * (1 - progress)))
    for name, each in trainers.items():
        began = time.process_time()
        losses.append(each.compiled_step(given, rate, np.zeros(0))[0].losses.numpy().sum())
        seconds[name] += [time.process_time() - began] * (captions == LONGEST)
    if step % 25 == 0:
        print(f"step {step}, {captions} captions a paragraph: NLL", *(f"{x:.2f}" for x in losses), flush=True)
low, middle, high = np.percentile(np.divide(seconds["full"], seconds["documents"]), [25, 50, 75])
print(
    f"The recipe trains at {middle:.2f} times the speed of full attention (quartiles {low:.2f}–{high:.2f})."
)

for name, each in trainers.items():
    model = EncoderDecoder(each.config.model, data.vocabulary_mask)
    assign_weights(model, averaged_weights(each.model), AVERAGE)
    translator = Translator.from_model(model, data.vocabulary, each.config)
    for captions in (LONGEST, LONGEST // 4):
        sources, references = (test_paragraphs(tag, captions) for tag in (source_tag, target_tag))
        found = translator.translate(sources, target_tag, beam=1)
        bleu, chrf = (
            score(found, [references]).score for score in (sacrebleu.corpus_bleu, sacrebleu.corpus_chrf)
        )
        pieces = np.mean([len(ids) for ids in data.vocabulary.encode(sources)])
        print(
            f"{name}, sources of {pieces:.0f} pieces: BLEU {bleu:.1f}, chrF {chrf:.1f}\n  {found[0]}",
            flush=True,
        )
