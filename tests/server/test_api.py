import json
import select
import socket
import urllib.error
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from libretranslatepy import LibreTranslateAPI

from tests.server.shouter import Shouter, shouted
from tf_mumt.errors import ModelError
from tf_mumt.server import app, fields, listening, service
from tf_mumt.translation.limits import REQUEST_BYTES, REQUEST_TEXTS, TEXT_BYTES

ENGLISH, PORTUGUESE = ({"language": code, "confidence": 90} for code in ("en", "pt-BR"))
UNKNOWN = {"language": "und", "confidence": 0}
HEADERS = b"POST /translate HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"


def test_libretranslates_own_client_works_with_a_key(serve):
    url = serve(Shouter(), "sésame").url
    theirs = LibreTranslateAPI(url, "sésame")
    assert theirs.translate("um cão & 1+1", "pt-BR", "en") == "UM CÃO & 1+1"
    assert theirs.detect("um cão") == [PORTUGUESE]
    names = {"en": "English", "pt-BR": "Portuguese (Brazil)", "mine2": "mine2"}
    listed = [{"code": code, "name": name, "targets": sorted(names)} for code, name in names.items()]
    assert theirs.languages() == LibreTranslateAPI(url).languages() == listed
    for key in (None, "sesame"):
        with pytest.raises(urllib.error.HTTPError, match="403"):
            LibreTranslateAPI(url, key).translate("a dog", "en", "pt-BR")
        with pytest.raises(urllib.error.HTTPError, match="403"):
            LibreTranslateAPI(url, key).detect("a dog")


def test_weblate_can_save_its_settings_and_send_lists(client):
    assert client.translate(["test"], "en", "de", api_key="") == (200, {"translatedText": ["test"]})
    assert client.translate(["tests"], "en", "de", api_key="")[0] == 400
    assert client.translate(["a", "", "b"], api_key="") == (200, {"translatedText": ["A", "", "B"]})


def test_a_request_with_its_languages_swapped_is_refused_and_its_neighbours_are_not(client):
    texts = ["um cão corre no parque", "a dog runs in the park", "um cão", "Um Cão Corre No Parque"]
    with ThreadPoolExecutor(len(texts)) as clients:
        refusal, *others = clients.map(client.translate, texts)
    assert refusal[0] == 400 and "is in pt-br, but was to be translated from en" in refusal[1]["error"]
    assert others == [(200, {"translatedText": shouted(text)}) for text in texts[1:]]


def test_a_client_learns_without_the_key_what_the_server_takes(serve, client):
    locked = serve(Shouter(), "sesame")
    assert locked.send("/health") == (200, {"status": "ok"})
    settings = locked.send("/frontend/settings")[1]
    assert settings["keyRequired"] and not client.send("/frontend/settings")[1]["keyRequired"]
    assert {".txt", ".docx"} <= set(settings["supportedFilesFormat"])
    source, target = (settings["language"][side]["code"] for side in ("source", "target"))
    assert client.translate("\U00020000" * settings["charLimit"], source, target)[0] == 200


def test_the_description_has_every_route_with_its_fields(client):
    paths = client.send("/spec")[1]["paths"]
    assert list(paths) == [route.path for route in client.server.config.app.routes]
    form = paths["/translate_file"]["post"]["requestBody"]["content"]["multipart/form-data"]["schema"]
    assert set(form["required"]) == {"file", "source", "target"} and "api_key" in form["properties"]


def test_a_language_may_be_named_more_or_less_narrowly(client):
    assert client.translate("a", "en-GB", "pt") == (200, {"translatedText": "A"})
    assert client.translate("a", "en", "pt-PT")[0] == 400


def test_every_encoding_of_a_request_gives_the_same_answer(client):
    asked, answer = {"q": "um cão", "source": "PT_br", "target": "en"}, (200, {"translatedText": "UM CÃO"})
    assert client.post("/translate", **asked, format=None, alternatives=None) == answer
    marked = json.dumps(asked).encode("utf-8-sig")
    assert client.send("/translate", marked, "Application/JSON; charset=utf-8") == answer
    unescaped = "q=um cão&source=pt-BR&target=en&alternatives=0&format=".encode()
    assert client.send("/translate", unescaped) == answer
    assert client.send("/translate?q=um+c%C3%A3o&source=pt-BR&target=en", b"") == answer
    parts = {name: (None, value) for name, value in asked.items()}
    assert requests.post(f"{client.url}/translate", files=parts).json() == answer[1]
    assert client.send("/translate", b"q=a&q=b&source=en&target=pt-BR")[1] == {"translatedText": ["A", "B"]}


def test_alternatives_and_detected_languages_take_the_shape_of_q(client):
    assert client.translate("a", "auto", alternatives=2)[1] == {
        "translatedText": "A",
        "alternatives": ["A!", "A!!"],
        "detectedLanguage": ENGLISH,
    }
    assert client.translate(["cão", "12"], "auto", alternatives="1")[1] == {
        "translatedText": ["CÃO", "12"],
        "alternatives": [["CÃO!"], ["12!"]],
        "detectedLanguage": [PORTUGUESE, UNKNOWN],
    }
    assert client.post("/detect", q=["12", "cão"]) == (200, [PORTUGUESE])


def test_html_keeps_its_markup_and_has_no_alternatives(client):
    page = '<p class="ã">a <b>dog</b> &amp; a cat</p><pre>kept</pre>'
    assert client.translate([page, "", "<i>cão</i>"], "auto", format="html", alternatives=1)[1] == {
        "translatedText": ['<p class="ã">A <b>DOG</b> &amp; A CAT</p><pre>kept</pre>', "", "<i>CÃO</i>"],
        "alternatives": [[], [], []],
        "detectedLanguage": [ENGLISH, UNKNOWN, PORTUGUESE],
    }


def test_a_model_that_cannot_identify_still_translates_from_auto(serve):
    class Unsure(Shouter):
        def identify(self, texts, language):
            raise ModelError("It has no phrases.")

    client = serve(Unsure())
    assert client.translate("a", "auto") == (200, {"translatedText": "A", "detectedLanguage": UNKNOWN})
    assert client.post("/detect", q="a")[0] == 501


@pytest.mark.parametrize(
    ("change", "status", "message"),
    [
        ({"q": ""}, 400, "q is missing"),
        ({"q": ["a", 1]}, 400, "q is not valid"),
        ({"q": {"a": "b"}}, 400, "q is not valid"),
        ({"source": None}, 400, "source is missing"),
        ({"target": ["en"]}, 400, "target is not valid"),
        ({"target": "auto"}, 400, "This model has: en, pt-br"),
        ({"source": "xx"}, 400, "Unknown language 'xx'"),
        ({"source": "\ud800"}, 400, "source is not valid"),
        ({"format": "pdf"}, 400, "text or html"),
        ({"format": "html", "q": "<div>" * 1000}, 400, "nested deeper"),
        ({"alternatives": 16}, 400, "from 0 to 15"),
        ({"alternatives": "some"}, 400, "from 0 to 15"),
        ({"q": "ã" * (TEXT_BYTES // 2 + 1)}, 413, "65,538 bytes"),
        ({"q": ["a"] * (REQUEST_TEXTS + 1)}, 413, "4,097 texts"),
        ({"q": ["a" * TEXT_BYTES] * 100}, 413, "over 2,097,152 bytes"),
    ],
)
def test_a_bad_field_is_named(client, change, status, message):
    found, answer = client.translate(**{"q": "a"} | change)
    assert (found, list(answer)) == (status, ["error"])
    assert message in answer["error"]


@pytest.mark.parametrize(
    ("path", "body", "kind", "status"),
    [
        ("/translate", b'{"q": ', "application/json", 400),
        ("/translate", b'["a"]', "application/json", 400),
        pytest.param("/translate", b"[" * 100_000, "application/json", 400, id="nested"),
        ("/translate", b"q=c%E3o&source=en&target=en", "text/plain", 400),
        ("/translate", b"not parts", "multipart/form-data; boundary=x", 400),
        ("/translate", b"no boundary", "multipart/form-data", 400),
        pytest.param("/translate", b"q=a&" * 10_000, "", 413, id="fields"),
        pytest.param("/detect", [b"q=", b"a" * REQUEST_BYTES], "", 413, id="chunked"),
        ("/translate", None, "", 405),
        ("/", None, "", 404),
    ],
)
def test_a_bad_request_gets_an_error_in_json(client, path, body, kind, status):
    found, answer = client.send(path, body, kind)
    assert (found, list(answer)) == (status, ["error"])


def test_half_a_surrogate_pair_is_replaced(client):
    assert client.translate("a \ud83d") == (200, {"translatedText": "A ?"})


@pytest.mark.parametrize(("length", "status"), [(10**12, b"413"), (10, b"408")])
def test_a_body_that_does_not_come_is_not_awaited(client, monkeypatch, length, status):
    monkeypatch.setattr(fields, "BODY_SECONDS", 0.01)
    with socket.create_connection(client.address, 60) as connection:
        connection.sendall(HEADERS % length)
        assert connection.recv(100).split()[1] == status


@pytest.mark.parametrize("before", [b"", b"GET /languages HTTP/1.1\r\nHost: a\r\n\r\n"], ids=["new", "kept"])
@pytest.mark.parametrize("drip", [b"", b"a"], ids=["silent", "slow"])
def test_headers_that_do_not_end_lose_their_connection(client, monkeypatch, before, drip):
    monkeypatch.setattr(listening, "PATIENCE_SECONDS", 0.1)
    with socket.create_connection(client.address, 60) as connection, pytest.raises(ConnectionError):
        connection.sendall(before)
        assert not before or connection.recv(12).endswith(b"200")
        connection.sendall(b"GET /" if before else b"")
        for _ in range(1_000):
            connection.sendall(drip)
            if select.select([connection], [], [], 0.02)[0] and not connection.recv(4_096):
                raise ConnectionError


@pytest.mark.parametrize(
    ("long", "kind"),
    [("hold" + " a" * 30_000, "text"), ("<p>hold" + "<p>a b" * 9_000 + "c" * 3_000, "html")],
    ids=["text", "html"],
)
def test_a_long_text_holds_up_no_short_one_and_keeps_its_connection(serve, monkeypatch, long, kind):
    monkeypatch.setattr(listening, "PATIENCE_SECONDS", 0.5)
    client = serve(model := Shouter())
    with ThreadPoolExecutor() as pool:
        held = pool.submit(client.translate, long, format=kind)
        try:
            assert model.holding.wait(60)
            assert client.translate("a") == (200, {"translatedText": "A"})
            with socket.create_connection(client.address, 60) as idle:
                assert not idle.recv(1)  # so the held request has outlasted the patience too
        finally:
            model.release.set()
    assert held.result() == (200, {"translatedText": shouted(long)})


@pytest.mark.parametrize("limit", [(app, "OPEN_REQUESTS", 1), (service, "BACKLOG_CHARACTERS", 5)])
def test_overload_is_refused_until_it_passes(serve, monkeypatch, limit):
    monkeypatch.setattr(*limit)
    client = serve(model := Shouter())
    with ThreadPoolExecutor() as pool:
        held = pool.submit(client.translate, "hold")
        assert model.holding.wait(60)
        refused, retry = client.translate("more"), client.headers["Retry-After"]
        languages = client.send("/languages")
        model.release.set()
    assert (refused[0], list(refused[1]), retry, languages[0]) == (503, ["error"], "5", 200)
    assert held.result()[0] == client.translate("more")[0] == 200


def test_a_request_that_outlasts_the_closing_time_is_told_so(serve, monkeypatch, capfd):
    monkeypatch.setattr(listening, "CLOSING_SECONDS", 0.1)
    client = serve(model := Shouter())
    with ThreadPoolExecutor() as pool:
        held = pool.submit(client.translate, "hold")
        assert model.holding.wait(60)
        client.server.should_exit = True
        try:
            assert held.result(10) == (503, {"error": "The server is stopping. Try again soon."})
        finally:
            model.release.set()
    assert "Traceback" not in capfd.readouterr().err


def test_json_that_is_sent_as_a_form_is_read(serve):
    body = b' {"q": "a & b", "source": "en", "target": "en", "api_key": "sesame"}'
    assert serve(Shouter(), "sesame").send("/translate", body) == (200, {"translatedText": "A & B"})


def test_no_more_is_translated_for_a_client_that_left(serve):
    client = serve(model := Shouter())
    body = b"source=en&target=en&q=hold" + b"&q=a" * 1000 + b"&q=last"
    with socket.create_connection(client.address, 60) as connection:
        connection.sendall(HEADERS % len(body) + body)
        assert model.holding.wait(60)
    client.send("/languages")  # by now the server has seen the connection close
    model.release.set()
    for _ in range(5):
        client.translate("b")
    assert "last" not in sum(model.batches, [])


def test_neither_text_nor_key_is_logged(capfd, caplog, serve):
    caplog.set_level("DEBUG")
    client = serve(Shouter(), "sesame")
    assert client.send("/translate?q=confidential&source=en&target=en&api_key=sesame", b"")[0] == 200
    status, answer = client.translate("confidential fault", api_key="sesame")
    assert (status, list(answer)) == (500, ["error"])
    logged = "".join(capfd.readouterr()) + caplog.text
    assert "KeyError" in logged
    assert "confidential" not in logged and "sesame" not in logged


def test_an_address_that_ends_in_a_slash_may_be_joined_to_a_path(client):
    assert client.post("//translate", q="a", source="en", target="pt") == client.translate("a")
