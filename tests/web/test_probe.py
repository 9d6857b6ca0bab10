import hashlib
import json
from urllib.parse import urlsplit

from browsing import serving

from lesionkit.models.model import WEIGHTS
from lesionkit.web import probe
from lesionkit.web.access import Access
from lesionkit.web.app import create_app

TOKEN = "a-token-of-this-test"


def test_the_health_check_reports_the_models_hashes(monkeypatch, capsys):
    with serving(create_app(access=Access(token=TOKEN))) as url:
        port = urlsplit(url).port
        monkeypatch.setenv("LESIONKIT_TOKEN", TOKEN)
        assert probe.main(port) == 0
        hashes = {one["file"]: one["sha256"] for one in json.loads(capsys.readouterr().out)["models"]}
        monkeypatch.delenv("LESIONKIT_TOKEN")
        assert probe.main(port) == 1
    assert hashes["diagnosis.onnx"] == hashlib.sha256((WEIGHTS / "diagnosis.onnx").read_bytes()).hexdigest()
