import json
import tempfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient

from lesionkit import Analyzer
from lesionkit.change.record import ComparisonRecord
from lesionkit.cli.main import app as command
from lesionkit.web.api import PhotoResult
from lesionkit.web.app import create_app
from lesionkit.web.schemas import model_of


@pytest.fixture(scope="module")
def client():
    with TestClient(create_app(), base_url="http://127.0.0.1") as opened:
        yield opened


@pytest.fixture
def photo(sample_file):
    return sample_file.read_bytes()


def printed(*arguments):
    return json.loads(CliRunner().invoke(command, [*map(str, arguments), "--json"]).stdout)


def test_a_body_and_a_form_get_the_commands_json(client, sample_file, photo):
    expected = printed("analyze", sample_file, "--mm-per-pixel", 0.02)
    form = client.post("/v1/analyze", files={"photo": ("sample.jpg", photo)}, data={"mm_per_pixel": "0.02"})
    assert form.json() == expected and expected["measurements"]["diameter_mm"]
    # This is the type that `curl --data-binary` gives any body.
    headers = {"content-type": "application/x-www-form-urlencoded"}
    body = client.post("/v1/analyze?mm_per_pixel=0.02", content=photo, headers=headers)
    assert body.json() == expected | {"image": None}


def test_clients_at_once_each_get_their_own_answer(client, photo):
    def scale_of(step):
        return client.post(f"/v1/analyze?mm_per_pixel={step / 100}", content=photo).json()

    with ThreadPoolExecutor(16) as threads:
        answers = list(threads.map(scale_of, range(1, 17)))
    assert [answer["scale"]["mm_per_pixel"] for answer in answers] == [step / 100 for step in range(1, 17)]
    assert all(answer["diagnosis"] == answers[0]["diagnosis"] for answer in answers)


def test_segment_gives_the_outline_alone(client, photo):
    answer = client.post("/v1/segment", files={"file": photo}).json()
    assert answer["outline"] == Analyzer().segment(photo).outline.points.tolist()
    assert answer["measurements"] is answer["diagnosis"] is None


def test_compare_gives_the_commands_json(client, sample_file, photo):
    answer = client.post("/v1/compare?mm_per_pixel=0.02,0.03", files={"before": photo, "after": photo})
    assert answer.json() == printed("compare", sample_file, sample_file, "--mm-per-pixel", "0.02,0.03")
    broken = client.post("/v1/compare", files={"before": photo, "after": photo[:5000]})
    assert broken.status_code == 422 and broken.json()["message"].startswith("The later photo cannot")


def test_an_own_outline_and_a_ruler_give_known_millimetres(client, photo):
    square = json.dumps([[100, 100], [300, 100], [300, 300], [100, 300]])
    answer = client.post(
        "/v1/analyze", content=photo, params={"outline": square, "ruler": "0,0,60,80,2"}
    ).json()
    assert answer["measurements"]["area_mm2"] == pytest.approx(16)
    assert answer["scale"]["source"] == "ruler"


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("mm_per_px=0.02", "mm_per_px"),
        ("mm_per_pixel=0", "above zero"),
        ("mm_per_pixel=nan", "mm_per_pixel"),
        ("mm_per_pixel=1&ruler=0,0,1,1,1", "one source of scale"),
        ("method=magic", "magic"),
        ("point=1", "point"),
        ("point=-5,9", "outside"),
        ("outline=[[0,0],[5,5]]", "outline"),
        ("outline=[[0,0],[5,5],[9,9]]", "next to nothing"),
        ("outline=[[0,0],[5,5],[9,NaN]]", "outline"),
        ("structures=9", "1 to 5"),
    ],
)
def test_a_wrong_parameter_is_named(client, photo, query, named):
    answer = client.post(f"/v1/analyze?{query}", content=photo)
    assert answer.status_code == 422 and named in answer.json()["message"]


def test_an_unreadable_upload_is_refused_with_its_cause(client, photo):
    for upload, status, cause in [
        ({"content": b""}, 422, "empty"),
        ({"content": b"Dear colleague"}, 422, "not a JPEG"),
        ({"content": photo[: len(photo) // 2]}, 422, "truncated"),
        ({"files": [("photo", photo), ("photo", photo)]}, 422, "two files"),
        ({"files": {"one": photo, "other": photo}}, 422, "one photo"),
        ({"content": photo, "headers": {"content-type": "multipart/form-data"}}, 400, "boundary"),
    ]:
        answer = client.post("/v1/analyze", **upload)
        assert (answer.status_code, answer.json()["status"]) == (status, "error")
        assert cause in answer.json()["message"]


def test_a_large_form_never_reaches_the_disk(client, photo, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))  # any temporary file now fails
    padded = photo + np.random.default_rng(0).bytes(3_000_000)
    assert client.post("/v1/segment", files={"photo": padded}).json()["status"] == "ok"


def test_the_description_has_every_call_and_every_field(client, photo):
    description = client.get("/openapi.json").json()
    calls = ("analyze", "segment", "compare", "methods", "health")
    assert set(description["paths"]) == {f"/v1/{call}" for call in calls}
    result = client.post("/v1/analyze?mm_per_pixel=1", content=photo).json()
    comparison = client.post("/v1/compare", files={"before": photo, "after": photo}).json()
    PhotoResult.model_validate(result)
    model_of(ComparisonRecord).model_validate(comparison)
    schemas = description["components"]["schemas"]
    assert set(schemas["PhotoResult"]["properties"]) == set(result)
    assert set(schemas["Comparison"]["properties"]) == set(comparison)
    assert all(field["description"] for one in schemas.values() for field in one["properties"].values())
    border, area = (schemas["Measurements"]["properties"][name] for name in ("border", "area_mm2"))
    assert (border["minimum"], border["maximum"]) == (0, 8) and "mm²" in area["description"]
    assert client.get("/v1/health").json()["queued"] == 0
    assert "default" in [method["name"] for method in client.get("/v1/methods").json()["methods"]]
