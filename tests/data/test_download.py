import gzip
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from tf_mumt.cli.main import main
from tf_mumt.config.loading import load_config


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    servers = []

    def start(folder):
        servers.append(HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)))
        threading.Thread(target=servers[-1].serve_forever, args=[0.01]).start()
        return f"http://127.0.0.1:{servers[-1].server_port}/"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def download(out, mirror):
    return main(["download", "multi30k", "--out", str(out), "--mirror", str(mirror)])


def content(file):
    return gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()


def test_a_mirror_on_the_web_gives_the_benchmark_split(shared_data, tmp_path, serve, capsys):
    assert download(tmp_path, serve(shared_data / "multi30k-upstream")) == 0
    for expected in (shared_data / "multi30k-u").iterdir():
        assert content(tmp_path / expected.name) == content(expected)
    assert load_config(tmp_path / "config.yaml").languages == ("en", "fr", "de")
    assert "non-commercial" in capsys.readouterr().out


def test_downloading_again_from_a_folder_keeps_an_edited_config(shared_data, tmp_path):
    assert download(tmp_path, shared_data / "multi30k-upstream") == 0
    (tmp_path / "config.yaml").write_text("mine")
    assert download(tmp_path, shared_data / "multi30k-upstream") == 0
    assert (tmp_path / "config.yaml").read_text() == "mine"


def test_the_users_own_corpus_is_not_overwritten(shared_data, tmp_path, capsys):
    (tmp_path / "val.de").write_text("mine")
    assert download(tmp_path, shared_data / "multi30k-upstream") == 2
    assert "val.de exists" in capsys.readouterr().err
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_a_changed_file_is_refused_and_nothing_is_written(tmp_path, capsys):
    raw = tmp_path / "mirror/data/task1/raw"
    raw.mkdir(parents=True)
    (raw / "test_2016_flickr.cs.gz").write_bytes(gzip.compress(b"Pes.\n"))
    assert download(tmp_path / "out", tmp_path / "mirror") == 2
    assert "SHA-256 differs" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("on_the_web", [False, True])
def test_a_mirror_without_the_files_gets_a_message_that_names_one(tmp_path, serve, capsys, on_the_web):
    mirror = serve(tmp_path) if on_the_web else f"{tmp_path}/"
    assert download(tmp_path / "out", mirror) == 2
    assert f"Could not fetch {mirror}data/task1/raw/" in capsys.readouterr().err
