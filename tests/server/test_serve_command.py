import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from libretranslatepy import LibreTranslateAPI

from tests.translation.loading import load_once
from tf_mumt.cli.main import main
from tf_mumt.server.listening import listen

# Without TensorFlow, and without what Windows lacks.
BARE = """
import signal, sys
sys.modules.update(dict.fromkeys(["tensorflow", "keras", "fcntl", "resource", "termios"]))
del signal.SIGHUP, signal.SIGUSR1
from tf_mumt.cli.main import main
sys.exit(main())
"""


def test_sixteen_clients_get_the_consoles_text_without_tensorflow(trained_run, demo_corpus, tmp_path):
    files = (demo_corpus / f"val.{tag}" for tag in ("en", "de"))
    lines = [line for file in files for line in file.read_text("utf-8").splitlines()[:24]]
    (tmp_path / "key").write_bytes(b"\xef\xbb\xbfsesame\r\n")
    options = ["--port", "0", "--engine", "phrases", "--key-file", tmp_path / "key"]
    command = [sys.executable, "-c", BARE, "serve", trained_run, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            announcement = server.stdout.readline()
            assert announcement, server.stderr.read()
            assert " at http://127.0.0.1:" in announcement
            theirs = LibreTranslateAPI(announcement.split()[-1], "sesame")
            with ThreadPoolExecutor(16) as clients:
                found = list(clients.map(lambda line: theirs.translate(line, "auto", "fr"), lines))
            detected = [
                theirs.detect(text)[0] for text in (" ".join(lines[:3]), " ".join(lines[-3:]), "1, 2")
            ]
        finally:
            server.terminate()
        assert server.communicate() == ("", "")
    assert server.returncode == -signal.SIGTERM
    assert found == load_once(trained_run).translate(lines, "fr", engine="phrases")
    assert [each["language"] for each in detected] == ["en", "de", "und"]
    assert [each["confidence"] > 90 for each in detected] == [True, True, False]


@pytest.mark.parametrize("content", [b"\n", b"two\nlines", "key".encode("utf-16")])
def test_a_file_without_one_key_is_refused(tmp_path, capsys, content):
    (tmp_path / "key").write_bytes(content)
    assert main(["serve", "model", "--port", "0", "--key-file", str(tmp_path / "key")]) == 2
    assert "must hold the key" in capsys.readouterr().err


def test_a_port_in_use_is_named(capsys):
    with listen("127.0.0.1", 0) as taken:
        port = str(taken.getsockname()[1])
        assert main(["serve", "model", "--port", port]) == 2
    assert f"port {port}: Address already in use" in capsys.readouterr().err
