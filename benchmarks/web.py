"""What HTTP adds to an answer, and twenty clients at once."""

import http.client
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.harness import check, seconds
from oddsmith import api
from oddsmith.web.examples import SCENARIO
from tests.web.serving import fetch, running

CLIENTS, EACH = 20, 25


def scenario(number):
    """About twenty attacks into two groups, and no two alike."""
    changes = {"count": 8 + number % 5, "ap": -(number // 5 % 5), "strength": 4 + number // 25}
    return SCENARIO | {"weapons": [SCENARIO["weapons"][0] | changes]}


def cost(port):
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:

        def request(method, path, body=None):
            connection.request(method, path, body and json.dumps(body).encode())
            response = connection.getresponse()
            assert response.status == 200
            return json.loads(response.read())

        times = [
            (
                seconds(request, "GET", "/api/health"),
                seconds(api.attack, each),
                seconds(request, "POST", "/api/attack", each),
            )
            for each in map(scenario, range(300))
        ]
    empty, library, served = (1000 * median(column) for column in zip(*times, strict=True))
    detail = f"{served:.2f} ms beside {empty:.2f} + {library:.2f} ms"
    label = "an answer over HTTP, in empty requests plus library calls"
    return check(label, served / (empty + library), at_most=3, detail=detail)


def crowd(port):
    def is_wrong(number):
        try:
            status, text = fetch(port, "/api/attack", scenario(number))
        except (OSError, http.client.HTTPException):
            return True
        return status != 200 or abs(json.loads(text)["wounds_lost"]["mean"] - means[number]) > 1e-9

    numbers = range(CLIENTS * EACH)
    means = [api.attack(scenario(number))["wounds_lost"]["mean"] for number in numbers]
    with ThreadPoolExecutor(CLIENTS) as clients:
        wrong = []
        taken = seconds(lambda: wrong.extend(clients.map(is_wrong, numbers)))
    detail = f"{len(wrong)} requests, {len(wrong) / taken:,.0f} a second"
    return check(f"{CLIENTS} clients at once, errors", sum(wrong), at_most=0, detail=detail)


def main() -> bool:
    with TemporaryDirectory() as folder, running(Path(folder, "store.duckdb")) as (_, port):
        return all([crowd(port), cost(port)])


if __name__ == "__main__":
    raise SystemExit(not main())
