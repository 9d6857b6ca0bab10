"""The server's defaults. All but the last two tests run inside this process, with no socket."""

import asyncio
import os
import re
import signal
import subprocess
import sys

import httpx
import psutil
import pytest
from fastapi.testclient import TestClient

from lesionkit.batch.analyze import analyze_batch
from lesionkit.errors import InputError
from lesionkit.web import upload, waiting
from lesionkit.web.access import Access
from lesionkit.web.app import create_app
from lesionkit.web.server import listen

HOME, TOKEN = "http://127.0.0.1:8000", "a-long-enough-token"


def client_of(**options):
    return TestClient(create_app(**options), base_url=HOME)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:8000"}, 200),
        ({"host": "[::1]:8000"}, 200),
        ({"host": "[::1]"}, 200),
        ({"origin": HOME}, 200),
        ({"host": "clinic.example"}, 403),
        ({"host": "127.0.0.1.clinic.example:8000"}, 403),
        ({"host": "clinic.example", "origin": "http://clinic.example"}, 403),
        ({"origin": "http://clinic.example"}, 403),
        ({"origin": "http://127.0.0.1:3000"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_only_this_machines_own_names_are_answered(headers, status):
    answer = client_of().get("/v1/health", headers=headers)
    assert answer.status_code == status
    assert answer.headers["cache-control"] == "no-store"


@pytest.mark.parametrize(
    ("host", "token"), [("0.0.0.0", None), ("", None), ("::", None), ("0.0.0.0", "short")]
)
def test_another_address_needs_a_good_token(host, token):
    with pytest.raises(InputError, match="token"):
        Access(host, token)


def test_with_a_token_only_the_pages_own_files_are_open():
    client = client_of(access=Access(token=TOKEN))
    for path in ("/v1/health", "/page/setup", "/review/queue", "/openapi.json"):
        assert client.get(path).status_code == 401
    assert client.get("/v1/health", headers={"authorization": f"Bearer {TOKEN}x"}).status_code == 401
    right = {"authorization": f"Bearer {TOKEN}", "host": "clinic.example"}
    assert client.get("/v1/health", headers=right).status_code == 200
    assert client.get("/").status_code == client.get("/static/main.js").status_code == 200


def test_a_review_shows_only_the_photos_of_its_results(sample_file, tmp_path):
    analyze_batch([sample_file], tmp_path / "results")
    (tmp_path / "other.jpg").write_bytes(sample_file.read_bytes())
    client = client_of(results=tmp_path / "results")
    assert "picture" in client.post("/review/show", params={"image": "sample.jpg"}).json()
    for name in ("other.jpg", "../other.jpg", str(tmp_path / "other.jpg"), "results.csv"):
        assert client.post("/review/show", params={"image": name}).status_code == 422
    for path in ("/results.csv", "/static/%2e%2e/app.py"):
        assert client.get(path).status_code == 404
    sample_file.write_bytes(b"now another file")
    assert "has changed" in client.post("/review/show", params={"image": "sample.jpg"}).json()["message"]


def test_an_oversized_upload_is_refused_by_its_header_or_as_it_comes(monkeypatch):
    answer = client_of().post("/v1/analyze", content=b"x", headers={"content-length": "600000000"})
    assert answer.status_code == 413 and "500 MB" in answer.json()["message"]
    monkeypatch.setattr(upload, "MAX_BYTES", 1000)
    assert client_of().post("/v1/analyze", content=iter([bytes(600)] * 2)).status_code == 413


@pytest.mark.parametrize(("length", "room"), [(1, 10**9), (9, 1000)])
def test_a_full_queue_answers_503_and_recovers(monkeypatch, length, room):
    monkeypatch.setattr(waiting, "QUEUE_BYTES", room)

    async def statuses():
        begun, go_on = asyncio.Event(), asyncio.Event()

        async def slowly():
            yield bytes(600)
            begun.set()
            await go_on.wait()

        transport = httpx.ASGITransport(create_app(queue_length=length))
        async with httpx.AsyncClient(transport=transport, base_url=HOME) as client:
            slow = asyncio.create_task(client.post("/v1/analyze", content=slowly()))
            await begun.wait()
            refused = await client.post("/v1/analyze", content=bytes(600))
            health = await client.get("/v1/health")
            go_on.set()
            return refused, health, await slow, await client.post("/v1/analyze", content=bytes(600))

    answers = asyncio.run(statuses())
    assert [answer.status_code for answer in answers] == [503, 200, 422, 422]
    assert answers[0].headers["retry-after"] == "1"


def test_a_stalled_upload_gives_up_its_place(monkeypatch):
    monkeypatch.setattr(upload, "STALL_SECONDS", 0)

    async def never():
        yield await asyncio.Future()

    async def ask():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(create_app()), base_url=HOME) as client:
            return await client.post("/v1/analyze", content=never()), await client.get("/v1/health")

    stalled, health = asyncio.run(ask())
    assert (stalled.status_code, health.json()["queued"]) == (408, 0)


def test_a_port_in_use_is_one_line():
    with listen("127.0.0.1", 0) as taken, pytest.raises(InputError, match="Cannot listen"):
        listen(*taken.getsockname())


@pytest.mark.skipif(os.name == "nt", reason="sends Ctrl+C as a signal")
def test_the_command_listens_on_loopback_and_outlives_a_killed_worker(sample_file):
    call = [sys.executable, "-c", "from lesionkit.cli.main import main; main()", "serve"]
    with subprocess.Popen(
        [*call, "--port", "0", "--workers", "2"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                first = client.post("v1/segment", content=sample_file.read_bytes())
                children = psutil.Process(server.pid).children()
                next(child for child in children if "spawn_main" in " ".join(child.cmdline())).kill()
                later = [client.post("v1/segment", content=sample_file.read_bytes()) for _ in range(2)]
        finally:
            server.send_signal(signal.SIGINT)
    assert [answer.status_code for answer in (first, *later)] == [200, 503, 200]
    assert later[1].json() == first.json() and server.returncode == 0
