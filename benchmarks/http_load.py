"""Many clients at once against `lesionkit serve`, beside the batch command on the same photos.

    python benchmarks/http_load.py PHOTOS [--requests 5000] [--clients 16]

It starts its own server on 127.0.0.1, and the clients share the machine with it. The exit status is 1 if
an answer differs from the command's, the rate is below 80% of the batch's, or memory grows by over 10%.
"""

import argparse
import http.client
import json
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import quantiles
from typing import NamedTuple

import psutil
from timing import environment, folder_of

from lesionkit.photo.find import find_photos

COMMAND = [sys.executable, "-m", "lesionkit"]
DISTINCT_PHOTOS, BATCH_PHOTOS = 200, 1000
LEAST_RATE_SHARE, MOST_GROWTH = 0.8, 0.1


class Server(NamedTuple):
    process: psutil.Process
    port: int

    @property
    def processes(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    @property
    def memory_mb(self) -> float:
        return sum(process.memory_info().rss for process in self.processes) / 1e6

    @property
    def cpu_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self.processes)


def command_answers(photos: list[Path]) -> list[dict]:
    with folder_of(photos, len(photos)) as folder:
        printed = subprocess.run([*COMMAND, "analyze", folder, "--json"], capture_output=True, check=True)
    return [json.loads(line) | {"image": None} for line in printed.stdout.splitlines()]


def batch_rate(photos: list[Path], count: int) -> float:
    with folder_of(photos, count) as folder, tempfile.TemporaryDirectory() as output:
        start = time.perf_counter()
        subprocess.run([*COMMAND, "analyze", folder, "-o", output], capture_output=True, check=True)
        return count / (time.perf_counter() - start)


@contextmanager
def own_server(checkout: Path | None = None) -> Iterator[Server]:
    command = [*COMMAND, "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment(checkout)) as server:
        try:
            yield Server(psutil.Process(server.pid), int(re.search(r":(\d+)/", server.stdout.readline())[1]))
        finally:
            server.terminate()


def load(
    server: Server, photos: list[Path], requests: int, clients: int, is_right: Callable[[int, dict], bool]
) -> dict:
    """`is_right` gets a photo's place in `photos`, and the answer to it."""
    client = threading.local()

    def ask(index: int) -> tuple[bool, float]:
        if not hasattr(client, "connection"):
            client.connection = http.client.HTTPConnection("127.0.0.1", server.port)
        start, which = time.perf_counter(), index % len(photos)
        client.connection.request("POST", "/v1/analyze", photos[which].read_bytes())
        answer = json.load(client.connection.getresponse())
        return is_right(which, answer), time.perf_counter() - start

    cpu_before = server.cpu_seconds
    with ThreadPoolExecutor(clients) as threads:
        start, answers, memory = time.perf_counter(), [], []
        for answer in threads.map(ask, range(requests)):
            answers.append(answer)
            if len(answers) % max(requests // 50, 1) == 0:
                memory.append(server.memory_mb)
        seconds = time.perf_counter() - start
    same, waits = zip(*answers, strict=True)
    fifth, percentiles = max(len(memory) // 5, 1), quantiles(waits, n=100)
    return {
        "different_answers": same.count(False),
        "requests_per_s": requests / seconds,
        "cpu_ms_a_request": 1000 * (server.cpu_seconds - cpu_before) / requests,
        "median_wait_ms": 1000 * percentiles[49],
        "p99_wait_ms": 1000 * percentiles[98],
        # The server and its workers together, at their most in the first fifth of the run and in the last.
        "early_memory_mb": max(memory[:fifth]),
        "late_memory_mb": max(memory[-fifth:]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("photos", type=Path, help=f"a folder; its first {DISTINCT_PHOTOS} are sent in turn")
    parser.add_argument("--requests", type=int, default=5000)
    parser.add_argument("--clients", type=int, default=16)
    arguments = parser.parse_args()
    requests = arguments.requests
    photos = find_photos(arguments.photos)[: min(DISTINCT_PHOTOS, requests)]

    expected = command_answers(photos)
    with own_server() as server:
        figures = load(server, photos, requests, arguments.clients, lambda n, answer: answer == expected[n])
    figures["batch_photos_per_s"] = batch_rate(photos, min(requests, BATCH_PHOTOS))
    share = figures["share_of_batch_rate"] = figures["requests_per_s"] / figures["batch_photos_per_s"]
    print(json.dumps({name: round(value, 2) for name, value in figures.items()}, indent=2))
    grew = figures["late_memory_mb"] > (1 + MOST_GROWTH) * figures["early_memory_mb"]
    sys.exit(int(bool(figures["different_answers"]) or share < LEAST_RATE_SHARE or grew))


if __name__ == "__main__":
    main()
