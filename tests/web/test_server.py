import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from oddsmith import api
from oddsmith.web import examples, network, pool, server
from oddsmith.web.routes import ROUTES
from tests.web.serving import fetch, running

pytestmark = pytest.mark.slow

HEAVY = {
    "scenario": {
        "weapons": [{"attacks": 1000, "skill": 3, "strength": 4, "damage": "D3"}],
        "target": {"toughness": 4, "groups": [{"count": 300, "wounds": 3, "save": 4, "fnp": 5}]},
    },
    "trials": 1_000_000,
}


def test_attack_answers_as_the_library_does(port):
    for query, exact in (("", False), ("?exact=true", True)):
        status, text = fetch(port, f"/api/attack{query}", examples.SCENARIO)
        expected = api.attack(examples.SCENARIO, exact=exact)["p_wipe"]
        assert status == 200
        assert json.loads(text)["p_wipe"] == (expected if exact else pytest.approx(expected))


def test_openapi_describes_every_route(port):
    described = json.loads(fetch(port, "/openapi.json")[1])
    paths, schemas = described["paths"], described["components"]["schemas"]
    shape = paths["/api/attack"]["post"]["responses"]["200"]["content"]["application/json"]
    keys = schemas[shape["schema"]["$ref"].rpartition("/")[2]]["required"]
    assert set(keys) == set(api.attack(examples.SCENARIO))
    assert set(paths) == {f"/api/{name}" for name in (*ROUTES, "health")}
    assert all(paths[f"/api/{name}"]["post"]["description"] for name in ROUTES)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "other.example"}, 400),
        ({"Host": "127.0.0.1.other.example"}, 400),
        ({"Host": "["}, 400),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_other_sites_are_kept_out(port, headers, status):
    assert fetch(port, "/", headers=headers)[0] == status
    assert fetch(port, "/api/roll", {"expression": "d6"}, headers)[0] == status


def test_a_request_has_a_size_limit(port):
    body = b'{"expression": "d6"}'
    assert fetch(port, "/api/roll", body.ljust(server.MAX_BYTES))[0] == 200
    assert fetch(port, "/api/roll", body.ljust(server.MAX_BYTES + 1))[0] == 413


def test_only_the_front_end_is_served(port):
    assert fetch(port, "/main.js")[0] == 200
    assert fetch(port, "/../routes.py")[0] == 404


def test_heavy_requests_hold_up_no_other_and_are_stopped(catalogue):
    def roll():
        return json.loads(fetch(port, "/api/roll", {"expression": "2d6"})[1])["mean"]

    with running(catalogue.path, "--seconds", "10") as (_, port), ThreadPoolExecutor(8) as threads:
        first = threads.submit(fetch, port, "/api/simulate", HEAVY)
        assert [roll() for _ in range(3)] == pytest.approx([7] * 3)
        assert not first.done()
        more = [
            threads.submit(fetch, port, "/api/simulate", HEAVY) for _ in range(pool.WORKERS - 1)
        ]
        for status, text in (each.result() for each in (first, *more)):
            assert status == 422
            assert "limit of 10 seconds" in text
        assert roll() == pytest.approx(7)


def test_lan_prints_its_address_as_a_qr_code(catalogue, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")
    with running(catalogue.path, "--lan", "--host", "127.0.0.1") as (process, port):
        url = f"http://127.0.0.1:{port}/"
        assert url in process.stdout.readline()
        code = network.qr_code(url, "utf-8")
        assert process.stdout.read(len(code)) == code


def test_killed_workers_are_replaced(catalogue):
    with running(catalogue.path, stderr=subprocess.DEVNULL) as (process, port):
        assert fetch(port, "/api/roll", {"expression": "d6"})[0] == 200
        children = psutil.Process(process.pid).children(recursive=True)
        for child in children:
            if "resource_tracker" not in " ".join(child.cmdline()):
                child.kill()
        statuses = [
            fetch(port, "/api/roll", {"expression": "d6"})[0] for _ in range(pool.WORKERS + 1)
        ]
    assert (statuses[0], statuses[-1]) == (500, 200)


@pytest.mark.parametrize("how", ["terminate", "kill"])
def test_the_workers_end_with_the_server(catalogue, how):
    with running(catalogue.path, stderr=subprocess.PIPE) as (process, port):
        assert fetch(port, "/api/roll", {"expression": "d6"})[0] == 200
        getattr(process, how)()
        # The workers share its output, so this returns only when they have ended too.
        errors = process.communicate(timeout=60)[1]
    assert how == "kill" or not errors
