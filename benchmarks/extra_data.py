"""What mining, a word list, a few pairs or less text do to the phrase-based translator. No network is trained."""

import argparse
from pathlib import Path

from corpus_folder import references, training_settings

from tf_mumt.config.loading import parse_config
from tf_mumt.data.dictionaries import read_dictionaries
from tf_mumt.data.readers.lines import read_lines
from tf_mumt.evaluation.scores import score
from tf_mumt.smt.decoder.search import effort_for
from tf_mumt.smt.learning import learn
from tf_mumt.smt.settings import Budget
from tf_mumt.smt.system import Corpora
from tf_mumt.text.normalizing import normalize

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="see corpus_folder.py")
parser.add_argument("language", help="the one beside English")
parser.add_argument("--mining-rounds", type=int, default=2)
parser.add_argument("--dictionary", type=Path, action="append", default=[])
parser.add_argument("--pairs", type=int, default=0, help="how many of pairs.en-L.*")
parser.add_argument("--every", type=int, default=1, metavar="N", help="use every Nth monolingual line")
parser.add_argument("--split", choices=["val", "test"], default="test")
arguments = parser.parse_args()

languages = ["en", arguments.language]
settings = training_settings(arguments.data, languages)
texts = {}
for tag, path in settings["data"]["monolingual"].items():
    texts[tag] = normalize(list(read_lines(path)))[:: arguments.every]
spare = references(arguments.data, "pairs", languages) if arguments.pairs else {}
pairs = {
    way: list(zip(*sides, strict=True))[: arguments.pairs] for way, sides in spare.items() if way[0] == "en"
}
if arguments.pairs and not pairs:
    parser.error(f"{arguments.data} has no pairs of en and {arguments.language}")
settings["data"]["dictionaries"] = arguments.dictionary
corpora = Corpora(texts, pairs, dictionaries=read_dictionaries(parse_config(settings, Path.cwd())))
translator = learn(corpora, Budget.of(10, arguments.mining_rounds), 1).translator
for way, (sources, wanted) in references(arguments.data, arguments.split, languages).items():
    found = score(translator.translate(normalize(sources), *way, effort_for(4)), wanted, way[1])
    print(f"{'→'.join(way)}: {found.bleu:.1f} / {found.chrf:.1f}")
