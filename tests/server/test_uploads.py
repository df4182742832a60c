import socket
import tempfile
from pathlib import Path

import pytest
import requests

from tests.server.shouter import Shouter
from tf_mumt import Translator
from tf_mumt.documents.opening import FORMATS
from tf_mumt.server import files
from tf_mumt.server.fields import UPLOAD_BYTES

SAMPLES = sorted((Path(__file__).parents[1] / "documents" / "samples").glob("*.*"))
ONE_OF_EACH = {FORMATS[each.suffix]: each for each in SAMPLES if each.suffix in FORMATS}
DIRECTION = {"source": "en", "target": "pt"}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield folder
    assert not list(folder.iterdir())


def upload(client, name, content, **fields):
    return requests.post(f"{client.url}/translate_file", DIRECTION | fields, files={"file": (name, content)})


def download(answer):
    return requests.get(answer.json()["translatedFileUrl"])


def test_each_format_comes_back_as_python_translates_it(serve, tmp_path):
    model = Shouter()
    model.languages = ("en", "de")  # as the samples declare
    client, translator = serve(model), Translator(model, model.languages)
    assert len(ONE_OF_EACH) >= 6
    for path in ONE_OF_EACH.values():
        notices = translator.translate_file(path, output := tmp_path / path.name, "de", source="en")
        answer = upload(client, path.name, path.read_bytes(), target="de")
        assert download(answer).content == output.read_bytes() != path.read_bytes()
        assert answer.json()["notices"] == [each.replace(str(path), path.name) for each in notices]


@pytest.mark.parametrize(
    ("name", "saved_as"),
    [
        ("A dog?.TXT", "A_dog_.pt-br.txt"),
        ("../../a.txt", "a.pt-br.txt"),
        ("C:\\books\\cão.txt", "c%C3%A3o.pt-br.txt"),
        ("a" * 300 + ".txt", "a" * 50 + ".pt-br.txt"),
    ],
)
def test_a_download_is_named_after_its_upload_and_is_no_page(client, name, saved_as):
    found = download(upload(client, name, "um cão\r\n".encode("utf-16"), source="auto"))
    assert found.content.decode() == "UM CÃO\n"
    assert found.headers["Content-Disposition"] == f"attachment; filename*=UTF-8''{saved_as}"


@pytest.mark.parametrize(
    ("name", "content", "status", "message"),
    [
        ("a.pdf", b"%PDF", 400, "must end in one of: .txt, .po"),
        ("mine.docx", b"no archive", 400, "mine.docx"),
        ("mine.txt", b"c\xe3o", 400, "mine.txt"),
        (None, "a dog", 400, "file is not valid"),
        pytest.param("a.txt", b"a" * UPLOAD_BYTES, 413, "16,777,216 bytes", id="large"),
        ("a.txt", b"a fault", 500, "The request failed"),
    ],
)
def test_a_bad_file_is_refused_without_the_servers_paths(client, scratch, name, content, status, message):
    answer = upload(client, name, content)
    assert answer.status_code == status
    assert message in answer.json()["error"] and str(scratch) not in answer.text


def test_an_upload_takes_the_key_and_a_download_its_whole_address(serve):
    client = serve(Shouter(), "sesame")
    assert upload(client, "a.txt", b"a").status_code == 403
    first, second = (upload(client, "a.txt", text, api_key="sesame") for text in (b"a", b"b"))
    assert [download(each).text for each in (first, second, first)] == ["A\n", "B\n", "A\n"]
    assert client.send("/download_file/a.pt-br.txt")[0] == 404


def test_translations_are_held_within_limits_of_time_and_room(serve, monkeypatch):
    client = serve(Shouter())
    with monkeypatch.context() as patch:
        patch.setattr(files, "HELD_SECONDS", 0)
        assert download(upload(client, "a.txt", b"a")).status_code == 404
    monkeypatch.setattr(files, "HELD_BYTES", 1)
    held = upload(client, "a.txt", b"a")
    assert upload(client, "a.txt", b"b").status_code == 503
    assert download(held).text == "A\n"


def test_a_file_holds_up_no_text_and_is_dropped_when_its_client_leaves(serve):
    client = serve(model := Shouter())
    parts = {"file": ("a.txt", b"hold\n" + b"a\n" * 500 + b"last\n")}
    request = requests.Request("POST", client.url, data=DIRECTION, files=parts).prepare()
    headers = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
    with socket.create_connection(client.address, 60) as connection:
        connection.sendall(
            f"POST /translate_file HTTP/1.1\r\nHost: a\r\n{headers}\r\n".encode() + request.body
        )
        assert model.holding.wait(60)
    assert client.translate("a")[0] == 200  # by now the server has seen the connection close
    model.release.set()
    assert download(upload(client, "a.txt", b"b")).text == "B\n"
    assert "last" not in sum(model.batches, [])
