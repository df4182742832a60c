import gzip
import hashlib
import io
import socket
import tarfile
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import pooch
import pytest

from tf_mumt.cli.download import CORPORA
from tf_mumt.cli.main import main
from tf_mumt.config.loading import load_config
from tf_mumt.data.downloads import fetching
from tf_mumt.data.inspection import inspect_corpora
from tf_mumt.files.lines import read_lines


def archive(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


# Model-written stand-ins for the repositories' files, before gzip.
SORBIAN = {
    "66408_DSB_monolingual.txt.gz": "To jo  dom.\r\nZ\u0301is\u0301i graju.\r\nTO JO RYBA!\r\n\r\n".encode(),
    "8815_DSB_wikipedia_2021.txt.gz": b"To jo dom.\r\nTo jo bom.",
    "devtest.dsb-de.tgz": archive(
        {
            "devel.dsb-de.de": "Das ist Wasser.\n",
            "devel.dsb-de.dsb": "To jo wóda.\n",
            "devel_test.dsb-de.de": "Das ist ein Fisch.\n",
            "devel_test.dsb-de.dsb": "To jo ryba.\n",
        }
    ),
    "devtest.tar.gz": archive(
        {
            "devel.hsb-de.de": "Guten Tag.\n",
            "devel.hsb-de.hsb": "Dobry dźeń.\n",
            "devel_test.hsb-de.de": "Gute Nacht.\n",
            "devel_test.hsb-de.hsb": "Dobru nóc.\n",
        }
    ),
    "train.hsb-de.de.gz": b"Ich lese.\ndas ist Wasser\n",
    "train.hsb-de.hsb.gz": "Ja čitam.\nTo je woda.\n".encode(),
    "train2021.hsb-de.de.gz": b"Schlaf gut!\nIch singe.\n",
    "train2021.hsb-de.hsb.gz": "Dobru nóc!\nJa spěwam.\n".encode(),
}
MULTI30K = {
    name: "".join(f"{name.rpartition('/')[2].removesuffix('.gz')} {row}\n" for row in range(4)).encode()
    for name in CORPORA["multi30k"].hashes.read_text().split()[::2]
}
FIRST = next(iter(SORBIAN))


@pytest.fixture(autouse=True)
def no_waiting_between_tries(monkeypatch):
    monkeypatch.setattr(pooch.core, "time", SimpleNamespace(sleep=lambda seconds: None))


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A folder with the stand-ins of both corpora, whose hashes are pinned in place of the real ones."""
    folder = tmp_path / "my mirror"
    for corpus, files in {"sorbian": SORBIAN, "multi30k": MULTI30K}.items():
        assert list(files) == CORPORA[corpus].hashes.read_text().split()[::2]
        listing = ""
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(gzip.compress(content))
            listing += f"{name}\t{hashlib.sha256((folder / name).read_bytes()).hexdigest()}\n"
        (tmp_path / corpus).write_text(listing)
        monkeypatch.setitem(CORPORA, corpus, replace(CORPORA[corpus], hashes=tmp_path / corpus))
    return folder


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    servers = []

    def start(folder, handler=SimpleHTTPRequestHandler):
        servers.append(HTTPServer(("127.0.0.1", 0), partial(handler, directory=folder)))
        threading.Thread(target=servers[-1].serve_forever, args=[0.01]).start()
        return f"http://127.0.0.1:{servers[-1].server_port}/"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(params=["folder", "file URL", "web"])
def address(request, mirror, serve):
    return (
        serve(mirror) if request.param == "web" else mirror if request.param == "folder" else mirror.as_uri()
    )


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def download(corpus, out, mirror):
    return main(["download", corpus, "--out", str(out), "--mirror", str(mirror)])


def lines(file):
    return list(read_lines(file))


def test_sorbian_is_tidied_and_its_held_out_lines_are_kept_from_training(address, out, capsys):
    assert download("sorbian", out, address) == 0
    assert lines(out / "pairs.de-hsb.de.gz") == ["Ich lese.", "Ich singe."]
    assert lines(out / "pairs.de-hsb.hsb.gz") == ["Ja čitam.", "Ja spěwam."]
    assert sorted(lines(out / "mono.dsb.gz")) == ["To jo bom.", "To jo dom.", "Źiśi graju."]
    assert lines(out / "val.de-dsb.dsb") + lines(out / "test.de-hsb.de") == ["To jo wóda.", "Gute Nacht."]
    assert "Witaj" in capsys.readouterr().out and "Witaj" in (out / "TERMS.txt").read_text("utf-8")


def test_the_sorbian_config_has_validation_only_as_a_comment(mirror, out):
    assert download("sorbian", out, mirror) == 0
    config = out / "config.yaml"
    found = inspect_corpora(load_config(config))
    assert (list(found.monolingual), list(found.parallel), found.validation) == (["dsb"], [("de", "hsb")], {})
    config.write_text(config.read_text().replace("# validation", "validation").replace("#   -", "  -"))
    assert list(inspect_corpora(load_config(config)).validation) == [("de", "dsb"), ("de", "hsb")]


def test_multi30k_gives_german_and_czech_other_images_than_english_and_french(mirror, serve, out, capsys):
    assert download("multi30k", out, serve(mirror)) == 0
    assert lines(out / "pairs.fr") == lines(out / "mono.fr.gz") == ["train.fr 0", "train.fr 2"]
    assert lines(out / "mono.cs.gz") == ["train.cs 1", "train.cs 3"]
    for language, rows in {"en": "02", "de": "13"}.items():
        stems = ["train", *(f"train.{number}" for number in range(1, 6))]
        assert lines(out / f"mono.{language}.gz") == [
            f"{stem}.{language} {row}" for stem in stems for row in rows
        ]
    assert lines(out / "test.de") == [f"test_2016_flickr.de {row}" for row in range(4)]
    assert list(inspect_corpora(load_config(out / "config.yaml")).monolingual) == ["en", "fr", "de"]
    assert "non-commercial" in capsys.readouterr().out


def test_downloading_again_keeps_an_edited_config(mirror, out):
    assert download("sorbian", out, mirror) == 0
    (out / "config.yaml").write_text("mine")
    assert download("sorbian", out, mirror) == 0
    assert (out / "config.yaml").read_text() == "mine"


@pytest.mark.parametrize("name", ["val.de", "mono.de.gz"])
def test_the_users_own_corpus_is_not_overwritten(mirror, out, capsys, name):
    out.mkdir()
    (out / name).write_text("mine")
    assert download("multi30k", out, mirror) == 2
    assert f"{name} exists" in capsys.readouterr().err
    assert [file.read_text() for file in out.iterdir()] == ["mine"]


def test_a_damaged_file_is_refused_and_nothing_is_written(mirror, address, out, capsys):
    (mirror / "devtest.tar.gz").write_bytes((mirror / "devtest.tar.gz").read_bytes()[:-1])
    assert download("sorbian", out, address) == 2
    assert f"devtest.tar.gz from {address} is not the pinned file" in capsys.readouterr().err
    assert not out.exists()


def test_a_missing_file_is_named_and_nothing_is_written(mirror, address, out, capsys):
    (mirror / "devtest.tar.gz").unlink()
    assert download("sorbian", out, address) == 2
    message = capsys.readouterr().err.partition("mumt: ")[2]
    assert message.startswith(f"Could not fetch {str(address).rstrip('/')}/devtest.tar.gz: ")
    assert "No such file" in message or "404" in message
    assert not out.exists()


def test_a_file_past_the_limit_is_refused(address, out, capsys, monkeypatch):
    monkeypatch.setattr(fetching, "LARGEST_FILE", 10)
    assert download("sorbian", out, address) == 2
    assert f"{FIRST}: it is over 10 bytes" in capsys.readouterr().err


def test_a_server_s_passing_faults_are_overcome(mirror, serve, out):
    faults = [503, 200]  # the second with no content

    class Unsteady(SimpleHTTPRequestHandler):
        def do_GET(self):
            if not faults:
                return super().do_GET()
            self.send_response(faults.pop(0))
            return self.end_headers()

    assert download("sorbian", out, serve(mirror, Unsteady)) == 0
    assert not faults


def test_a_server_that_is_down_gets_a_plain_message(out, capsys, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert download("sorbian", out, f"http://127.0.0.1:{deaf.getsockname()[1]}") == 2
    assert f"{FIRST}: Connection refused. --mirror" in capsys.readouterr().err


def test_the_real_multi30k_gives_the_benchmark_split(shared_data, out):
    assert download("multi30k", out, shared_data / "multi30k-upstream") == 0
    for expected in (shared_data / "multi30k-u").iterdir():
        assert lines(out / expected.name) == lines(expected)


@pytest.mark.slow
def test_the_real_sorbian_gives_the_benchmark_split(shared_data, serve, out):
    assert download("sorbian", out, serve(shared_data / "sorbian-upstream")) == 0
    expected = shared_data / "sorbian"
    for file in [*expected.glob("val.de-*"), *expected.glob("test.*")]:
        assert lines(out / file.name) == lines(file)

    def pairs(folder):
        return list(zip(*(lines(folder / f"pairs.de-hsb.{side}.gz") for side in ("de", "hsb")), strict=True))

    # The benchmark has lost some 700 more lines of each kind, which nothing in these files marks.
    ours, theirs = pairs(out), pairs(expected)
    assert list(filter(set(theirs).__contains__, ours)) == theirs and len(ours) == 147_250
    text = lines(out / "mono.dsb.gz")
    assert set(text) >= set(lines(expected / "mono.dsb.gz")) and len(text) == 75_204
