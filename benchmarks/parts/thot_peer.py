"""Thot, as SIL's tools set it up. `speed_thot.py` runs this in an environment that has `sil-machine[thot]`.

It translates with the decoder's own batch call, so the library's estimates of confidence are not timed.
"""

import shutil
import sys
import time
from importlib.resources import files
from pathlib import Path

from machine.corpora import TextFileTextCorpus
from machine.tokenization import LatinWordDetokenizer, LatinWordTokenizer
from machine.translation import UnigramTruecaser, UnigramTruecaserTrainer
from machine.translation.thot import ThotSmtModelTrainer, ThotSmtParameters, ThotWordAlignmentModelType
from machine.translation.thot.thot_utils import load_smt_decoder, load_smt_model, to_sentence

ALIGNER = ThotWordAlignmentModelType.HMM

job, model, *paths = sys.argv[1], *map(Path, sys.argv[2:])
config, cases, tokenizer = model / "smt.cfg", model / "cases.txt", LatinWordTokenizer()

if job == "train":
    shutil.copytree(str(files("machine") / "jobs/thot/thot-new-model"), model)
    source, target = map(TextFileTextCorpus, paths)
    for trainer in (
        ThotSmtModelTrainer(ALIGNER, source.align_rows(target), config, tokenizer, tokenizer, True, True),
        UnigramTruecaserTrainer(cases, target, tokenizer),
    ):
        trainer.train()
        trainer.save()
else:
    parameters, truecaser = ThotSmtParameters.load(config), UnigramTruecaser(cases)
    decoder = load_smt_decoder(loaded := load_smt_model(ALIGNER, parameters), parameters)
    lines, began = paths[0].read_text("utf-8").splitlines(), time.monotonic()
    found = decoder.translate_batch([to_sentence(tokenizer.tokenize(line.lower())) for line in lines])
    texts = [LatinWordDetokenizer().detokenize(truecaser.truecase(each.target)) for each in found]
    print(time.monotonic() - began, *(text[:1].upper() + text[1:] for text in texts), sep="\n")
