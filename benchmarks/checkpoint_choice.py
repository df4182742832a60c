"""The checkpoint that a run chose without references, against its others: mean greedy BLEU of all directions."""

import argparse
from pathlib import Path
from statistics import fmean

from corpus_folder import references

from tf_mumt import Translator
from tf_mumt.evaluation.scores import score
from tf_mumt.inference.threads import keep_ops_whole
from tf_mumt.model.loading import assign_weights, load_model
from tf_mumt.runs.checkpoints import AVERAGE, best_checkpoint, newest_first, read_checkpoint
from tf_mumt.runs.folder import RunFolder

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("run", type=RunFolder.open, help="a run of quality.py")
parser.add_argument("--checkpoints", type=int, default=10, help="about how many, evenly spread")
arguments = parser.parse_args()

keep_ops_whole()
model, vocabulary, config, _ = load_model(arguments.run)
translator = Translator.from_model(model, vocabulary, config)
texts = references(arguments.data, "val", [*config.languages])
stored = newest_first(arguments.run)
means = {}
for path in [*stored[:: max(len(stored) // arguments.checkpoints, 1)][::-1], best_checkpoint(arguments.run)]:
    checkpoint = read_checkpoint(path, (AVERAGE,))
    assign_weights(model, checkpoint.arrays, AVERAGE)
    means[path] = fmean(
        score(translator.translate(sources, to=to, beam=1), wanted, to).bleu
        for (_, to), (sources, wanted) in texts.items()
    )
    print(f"{path.name}: step {checkpoint.state['step']:,}, BLEU {means[path]:.2f}", flush=True)
print(f"The chosen one is {max(means.values()) - means[best_checkpoint(arguments.run)]:.2f} below the best.")
