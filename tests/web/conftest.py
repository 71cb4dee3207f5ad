import http.client
import json
from contextlib import closing
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

import pytest

from cortex_suite.core import workspace
from cortex_suite.tools.context import Context
from cortex_suite.web.config import Config
from cortex_suite.web.daemon import Daemon


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Running:
    """A daemon in this process, on a free port, and a client for it."""

    token = "a test's token"

    def __init__(self, root, config):
        config = replace(config, token=self.token)
        self.daemon = Daemon(lambda: Context(workspace.find(str(root))), config)
        self.url = self.daemon.url
        self.address = (urlsplit(self.url).hostname, urlsplit(self.url).port)

    def page_url(self):
        return f"{self.url}/#ticket={self.daemon.keys.new_ticket()}"

    def request(self, method, path, body=None, **headers):
        """A header's name has `_` for `-`, and one that is None is left out."""
        headers = {"x_cortexa_token": self.token} | headers
        sent = {name.replace("_", "-"): value for name, value in headers.items() if value is not None}
        with closing(http.client.HTTPConnection(*self.address, timeout=60)) as connection:
            connection.request(method, path, body, sent)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())

    def post(self, route, /, *, expect=200, **fields):
        answer = self.request("POST", route, json.dumps(fields))
        assert (answer.status, answer.json["ok"]) == (expect, expect == 200), answer.body
        return answer.json


@pytest.fixture
def start_daemon(project):
    """Takes the settings that differ from the defaults."""
    started = []

    def start(config=None, **settings):
        started.append(Running(project.root, replace(config or Config(), port=0, **settings)))
        return started[-1]

    yield start
    for each in started:
        each.daemon.close()


@pytest.fixture
def daemon(start_daemon):
    return start_daemon()
