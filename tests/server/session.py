"""A thin handle on one session of a running server."""

import json


def ok(response, status=200):
    assert response.status_code == status, response.text
    return response.json()


def refused(response, status, code=None):
    """The `detail` of a well-formed problem."""
    problem = ok(response, status)
    assert response.headers["content-type"] == "application/problem+json"
    assert problem["status"] == status
    assert problem["code"] == (code or problem["code"])
    return problem["detail"]


class Session:
    def __init__(self, client, name):
        self.client, self.name, self.path = client, name, f"/v1/sessions/{name}"

    def create(self, spec):
        ok(self.client.put(self.path, json=spec), 201)
        return self

    def post(self, table, headers=None, **params):
        content = table if isinstance(table, str | bytes) else json.dumps(table)
        return self.client.post(
            f"{self.path}/chunks", content=content, headers=headers, params=params
        )

    def send(self, *tables, **options):
        """The last receipt."""
        return [ok(self.post(table, **options)) for table in tables][-1]

    def get(self, route="", **params):
        return ok(self.client.get(f"{self.path}/{route}".rstrip("/"), params=params))

    def q(self):
        return self.get("state")["q"]

    def mean(self, **inputs):
        return self.get("predictions", **inputs)["predictions"]["y"]["mean"]
