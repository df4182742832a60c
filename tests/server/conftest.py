import json
import threading
import urllib.error
import urllib.request
from contextlib import ExitStack, contextmanager

import pytest

from tests.server.shouter import Shouter
from tf_mumt import Translator
from tf_mumt.server.app import make_app
from tf_mumt.server.listening import address_of, listen, make_server
from tf_mumt.server.service import Service


class Client:
    def __init__(self, listener, server):
        self.url, self.address, self.server = address_of(listener), listener.getsockname(), server

    def send(self, path, body=None, kind="application/x-www-form-urlencoded"):
        """The status and the JSON answer."""
        request = urllib.request.Request(self.url + path, body, {"Content-Type": kind})
        try:
            response = urllib.request.urlopen(request, timeout=60)
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            self.headers = response.headers
            return response.status, json.load(response)

    def post(self, path, **fields):
        return self.send(path, json.dumps(fields).encode(), "application/json")

    def translate(self, q, source="en", target="pt-BR", **fields):
        return self.post("/translate", q=q, source=source, target=target, **fields)


@contextmanager
def running(model, key=None):
    with listen("127.0.0.1", 0) as listener:
        server = make_server(make_app(Service(Translator(model, model.languages), "auto"), key))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield Client(listener, server)
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def serve():
    with ExitStack() as servers:
        yield lambda model, key=None: servers.enter_context(running(model, key))


@pytest.fixture(scope="module")
def client():
    with running(Shouter()) as client:
        yield client
