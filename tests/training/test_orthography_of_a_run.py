"""A run on the demo's pairs, with one language respelt."""

import json
import re

from tf_mumt import Translator
from tf_mumt.cli.main import main


def respelt(text):
    return re.sub("[aeo]", r"\g<0>3", text).replace(".", "::")


def test_a_respelt_language_is_shown_learnt_and_translated(demo_corpus, tmp_path, capsys):
    for name in ("pairs.en", "pairs.fr"):
        text = (demo_corpus / name).read_text(encoding="utf-8")
        (tmp_path / name).write_text(respelt(text) if name.endswith("fr") else text, encoding="utf-8")
    data = {
        "parallel": [{"en": "pairs.en", "fr": "pairs.fr"}],
        "orthography": {"en": {"quotes": ["<<", ">>"]}},
    }
    config, run = tmp_path / "config.yaml", tmp_path / "run"
    config.write_text(json.dumps({"languages": ["en", "fr"], "recipe": "phrases", "data": data}))
    assert not main(["check", str(config)])
    assert "fr: 3 is a letter in words: inside, last after a e" in capsys.readouterr().out
    assert not main(["train", str(config), "--run", str(run)])

    translator = Translator.load(run)
    english, french = (
        (tmp_path / f"pairs.{tag}").read_text(encoding="utf-8").split("\n")[:20] for tag in ("en", "fr")
    )
    for sources, to, wanted in ((french, "en", english), (english, "fr", french)):
        assert sum(map(str.__eq__, translator.translate(sources, to), wanted)) >= 15
    first, second = translator.translate(french[:2], "en")
    assert translator.translate([f'"{french[0]} {french[1]}"'], "en") == [f"<<{first} {second}>>"]
    assert translator.alignment(french[0], first, "en").source_words[:-1] == french[0].split()[:-1]
    assert "e3" in (run / "lexicon.tsv").read_text(encoding="utf-8")
