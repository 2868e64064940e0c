"""A client of the console's HTTP port."""

import http.client
import json
import re
import ssl
from dataclasses import dataclass
from email.message import Message
from typing import Any

from harness.gateway import PASSWORD, USER
from harness.processes import LOOPBACK, Daemon


@dataclass
class Response:
    status: int
    headers: Message
    text: str


class Console:
    def __init__(self, gateway: Daemon, tls: ssl.SSLContext | None = None) -> None:
        self.port = int(re.findall(r"console on \S+:(\d+)", gateway.output())[-1])
        self.url = f"http://{LOOPBACK}:{self.port}/"
        self.token = ""
        self._tls = tls

    def request(self, method: str, path: str, body: str | None = None, **headers: str) -> Response:
        connection = (http.client.HTTPSConnection(LOOPBACK, self.port, context=self._tls) if self._tls
                      else http.client.HTTPConnection(LOOPBACK, self.port))
        try:
            connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read().decode())
        finally:
            connection.close()

    def post(self, action: str, body: object, **headers: str) -> Response:
        return self.request("POST", f"/api/{action}", json.dumps(body),
                            **{"Content_Type": "application/json", "Authorization": f"Bearer {self.token}", **headers})

    def call(self, action: str, **body: object) -> Any:
        response = self.post(action, body)
        assert response.status == 200, response.text
        return json.loads(response.text)

    def log_in(self, user: str = USER, password: str = PASSWORD) -> "Console":
        self.token = self.call("login", user=user, password=password)["token"]
        return self

    def view(self, name: str, *parameters: str | None) -> list[dict[str, str | None]]:
        result = self.call("view", name=name, parameters=parameters)
        return [{column["name"]: value for column, value in zip(result["columns"], row)} for row in result["rows"]]
