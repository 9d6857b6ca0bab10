import csv
import os
import subprocess
import sys

# Any attempt to open a socket ends the process, and the setting is read as ONNX Runtime is imported.
GUARDED = """
import os, sys

def audit(event, arguments):
    if event.startswith("socket.") and event != "socket.gethostname":
        os._exit(70)
    if event == "import" and arguments[0] == "onnxruntime":
        print("telemetry switch:", os.environ["ORT_DISABLE_TELEMETRY"])

sys.addaudithook(audit)
from lesionkit.cli.main import main
try:
    main()
finally:
    print("torch imported:", "torch" in sys.modules)
"""


def without_network():
    """On Linux, a network namespace of its own also stops what native code might send."""
    command = ["unshare", "--net", "--map-root-user"]
    try:
        return command if subprocess.run([*command, "true"], capture_output=True).returncode == 0 else []
    except FileNotFoundError:
        return []


def test_the_demo_runs_with_no_network_no_torch_and_no_telemetry(tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    environment = {name: value for name, value in os.environ.items() if name not in ("CI", "XDG_CACHE_HOME")}
    done = subprocess.run(
        [*without_network(), sys.executable, "-c", GUARDED, "demo", "-o", tmp_path / "out"],
        env=environment | {"ORT_DISABLE_TELEMETRY": "0", "HOME": str(home)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "telemetry switch: 1" in done.stdout
    assert "torch imported: False" in done.stdout
    assert "synthetic" in done.stdout
    # With telemetry on, ONNX Runtime keeps a device id and a queue of events under the home folder.
    assert not list(home.iterdir())
    with (tmp_path / "out" / "results.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert row["status"] == "ok"
    assert 0 < float(row["melanoma_probability"]) < 1
    assert 7 < float(row["diameter_mm"]) < 11
