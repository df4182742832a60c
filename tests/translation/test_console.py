"""`mumt translate`, from files, pipes and a terminal."""

import asyncio
import io
import json
import os
import select
import subprocess
import sys
from functools import partialmethod

import pytest
from prompt_toolkit import PromptSession
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

from tf_mumt.cli import translate as command
from tf_mumt.cli.main import main
from tf_mumt.cli.prompt import Prompt

PATIENCE = 180  # seconds; only a hang waits this long


@pytest.fixture
def mumt(translator, trained_run, monkeypatch, capsys, tmp_path):
    """Runs the command in this process, on the model that is already loaded."""
    monkeypatch.setattr(command, "load_translator", lambda path: translator)
    monkeypatch.chdir(tmp_path)

    def run(*words, stdin=b"", terminal=False):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        sys.stdin.isatty = lambda: terminal
        return main(["translate", str(trained_run), *words]), *capsys.readouterr()

    return run


def lines(*texts):
    return "".join(f"{text}\n" for text in texts)


def test_each_line_in_gives_one_line_out(mumt, translator):
    cat, dogs = translator.translate(["one cat", "two dogs"], "de")
    expected = (0, lines(cat, "", "", dogs), "")
    assert mumt("--to", "de", stdin=b"one cat\n\n \t\ntwo dogs\n") == expected
    assert mumt("--to", "DE", "-", stdin=b"\xef\xbb\xbfone cat  \r\n\r\n \t\r\ntwo dogs") == expected


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a\u2028b\nc\x85d\ne\x0cf\n", []),
        ("a\u2028b\nc\x85d\ne\x0cf\n", ["--json"]),
        ("hi\n" + "A man walks. " * 400 + "\nbye\n", ["--beam", "1"]),
    ],
    ids=["text", "json", "long"],
)
def test_only_a_line_feed_ends_a_line(mumt, text, options):
    assert len(mumt("--to", "de", *options, stdin=text.encode())[1].splitlines()) == 3


def test_json_lines_hold_the_n_best_with_scores(mumt, translator, english):
    output = mumt("--to", "fr", "--n-best", "3", stdin=lines(*english[:5]).encode())[1]
    for line, text, found in zip(
        output.splitlines(), english, translator.alternatives(english[:5], "fr", 3), strict=False
    ):
        ranked = [{"translation": text, "score": pytest.approx(score, abs=1e-5)} for text, score in found]
        assert json.loads(line) == {"text": text, **ranked[0], "alternatives": ranked}
    assert output.count("\n") == 5


def test_sampling_and_scoring_give_what_python_gives(mumt, translator, english, tmp_path):
    stdin = lines(*english).encode()
    samples = [found[0].text for found in translator.sample(english, "fr", temperature=0.8, seed=3)]
    assert mumt("--to", "fr", "--sample", "--seed", "3", "--temperature", "0.8", "-o", "out", stdin=stdin)[
        :2
    ] == (0, "")
    assert (tmp_path / "out").read_text(encoding="utf-8") == lines(*samples)
    scores = mumt("--to", "fr", "--score", "out", stdin=stdin)[1]
    assert list(map(float, scores.split())) == pytest.approx(
        translator.score(english, samples, "fr"), abs=1e-5
    )


@pytest.mark.parametrize(
    ("words", "stdin", "cause"),
    [
        ([], b"cat", "--to. This model has: en, fr, de"),
        (["--to", "xx"], b"cat", "'xx'. This model has: en, fr, de"),
        (["--to", "de", "missing.txt"], b"", "missing.txt"),
        (["--to", "de"], b"one\rtwo\r", "carriage return"),
        (["--to", "de"], b"one\ncaf\xe9\n", "stdin, line 2 is not UTF-8"),
        (["--to", "de"], b"one\n" + b"a" * 70_000, "line 2 has 70,000 bytes; the limit is 65,536"),
        (["--to", "de", "--seed", "1"], b"cat", "--sample"),
        (["--to", "de", "--score", "two"], b"1\n2\n3\n", "stdin has 3 lines but two has 2"),
        (["--to", "de", "--score", "two"], b"1\n", "stdin has 1 lines but two has 2"),
        (["--to", "de", "-o", "nowhere/out"], b"cat", "no folder nowhere"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_exits_with_2_and_one_message(mumt, tmp_path, words, stdin, cause):
    (tmp_path / "two").write_text("a\nb\n")
    code, _, errors = mumt(*words, stdin=stdin)
    assert code == 2 and cause in errors and errors.count("\n") == 1


def test_a_failure_part_way_leaves_the_output_file_as_it_was(mumt, tmp_path):
    (tmp_path / "out").write_text("old\n")
    assert mumt("--to", "de", "-o", "out", stdin=(b" " * 999 + b"\n") * 600 + b"\xff\n")[0] == 2
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out", "old\n")]


def test_an_output_file_keeps_its_permissions(mumt, tmp_path):
    (tmp_path / "out").touch(0o600)
    assert mumt("--to", "de", "-o", "out", stdin=b"42\n")[0] == 0
    assert ((tmp_path / "out").read_text(), (tmp_path / "out").stat().st_mode & 0o777) == ("42\n", 0o600)


def test_a_tilde_that_names_no_user_is_part_of_the_name(capsys):
    assert main(["translate", "~no-such-draft"]) == 2
    assert "~no-such-draft is not a model" in capsys.readouterr().err


def test_a_file_gets_a_progress_bar_on_a_terminal(mumt, tmp_path, monkeypatch):
    (tmp_path / "in").write_text("1\n2\n3\n")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    _, output, bar = mumt("--to", "de", "in")
    assert output == "1\n2\n3\n" and "Translating" in bar and "3/3" in bar


def test_a_pipe_is_answered_line_by_line_in_silence_until_its_reader_leaves(trained_run, translator, english):
    words = [sys.executable, "-m", "tf_mumt", "translate", trained_run, "--to", "de"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(words, bufsize=0, env=users_environment(), **pipes) as process:
        for text in english[:2]:
            process.stdin.write(lines(text).encode())
            assert read_until(process.stdout.fileno(), "\n") == lines(*translator.translate([text], "de"))
        process.stdout.close()
        process.stdin.write(b"one more\n")
        assert (process.wait(PATIENCE), process.stderr.read()) == (0, b"")


def test_a_terminal_gets_a_prompt_with_history(mumt, translator, english, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    with create_pipe_input() as keys, create_app_session(keys, DummyOutput()):
        typed = iter([f"{english[0]}\r", "/to fr\r", "\x1b[A\x1b[A\r", "\x04"])

        def type_soon():  # the history loads as the prompt starts
            asyncio.get_running_loop().call_later(0.05, keys.send_text, next(typed))

        monkeypatch.setattr(PromptSession, "prompt", partialmethod(PromptSession.prompt, pre_run=type_soon))
        code, output, _ = mumt(terminal=True)
    german, french = (translator.translate(english[:1], to)[0] for to in ("de", "fr"))
    assert code == 0 and output.startswith("Languages: en, fr, de.")
    assert output.splitlines()[1:] == [german, "Translating into fr.", french]


def test_the_prompts_commands(translator, english):
    prompt, text = Prompt(translator, "de", 4), english[0]
    assert "first" in prompt.answer("/all")
    assert "en, fr, de" in prompt.answer("/to xx")
    assert "1 to 16" in prompt.answer("/beam wide")
    assert "/help" in prompt.answer("/nothing") and "/alternatives" in prompt.answer("/help")
    assert prompt.answer(text) == translator.translate([text], "de")[0]
    shown = [line.split(maxsplit=1)[1] for line in prompt.answer("/alternatives").splitlines()]
    assert shown == [found.text for found in translator.alternatives([text], "de")[0]]
    assert "auto, phrases, network" in prompt.answer("/engine counts")
    prompt.answer("/engine phrases"), prompt.answer("/from de")
    assert prompt.answer(text) == text
    prompt.answer("/engine auto"), prompt.answer("/from"), prompt.answer("/beam 1")
    everything = [f"{to}  {translator.translate([text], to, beam=1)[0]}" for to in ("en", "fr", "de")]
    assert prompt.answer("/all").splitlines() == everything


def users_environment():
    return {name: value for name, value in os.environ.items() if name != "TF_CPP_MIN_LOG_LEVEL"}


def read_until(descriptor, marker):
    seen = b""
    while marker.encode() not in seen:
        assert select.select([descriptor], [], [], PATIENCE)[0], seen
        assert (more := os.read(descriptor, 4096)), seen
        seen += more
    return seen.decode(errors="replace")


@pytest.mark.parametrize("options", [[], ["--sample"], ["--n-best", "2"]])
def test_json_lines_hold_confidence_and_warnings(mumt, options):
    record = json.loads(mumt("--to", "fr", "--json", *options, stdin=b"The zebu sleeps.\n")[1])
    assert 0 < record["confidence"] < 1
    assert (record["warnings"][-1]["kind"], record["warnings"][-1]["source_words"]) == ("unseen", ["zebu"])
