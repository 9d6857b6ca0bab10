"""`analyze` and `segment` as processes, with the bundled models."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from click.testing import CliRunner
from photo_files import encoded, make
from PIL import Image
from plain_method import files_of, rows_of

from lesionkit.batch.analyze import analyze_batch
from lesionkit.batch.workers import Workers
from lesionkit.cli.main import app, main
from lesionkit.photo.masks import read_mask

LESIONKIT = [sys.executable, "-c", "from lesionkit.cli.main import main; main()"]
COUNT = 40


@pytest.fixture
def lesionkit(monkeypatch, capsys):
    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["lesionkit", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return call


def test_the_summary_of_one_photo_writes_nothing(lesionkit, sample_file, monkeypatch):
    monkeypatch.chdir(sample_file.parent)
    status, out, _ = lesionkit("analyze", sample_file, "--mm-per-pixel", 0.02, "--structures", 2)
    assert status == 0 and list(files_of(sample_file.parent)) == ["sample.jpg"]
    assert all(words in out for words in ("sample.jpg: ok", "mm across", "Stolz", "not a medical device"))


@pytest.mark.parametrize("saved", [False, True])
def test_json_is_one_object_a_photo_and_nothing_else(lesionkit, sample_file, tmp_path, saved):
    make(tmp_path, {"bad.jpg": b"?"})
    status, out, _ = lesionkit(
        "analyze", tmp_path, "--json", "--ruler", "0,0,30,40,5", *["-o", tmp_path / "o"] * saved
    )
    bad, good = map(json.loads, out.splitlines())
    assert (status, bad["image"], bad["status"]) == (1, "bad.jpg", "error")
    assert good["scale"] == {"mm_per_pixel": 0.1, "source": "ruler"}


def test_segment_picks_the_lesion_at_a_point_or_in_a_box(lesionkit, sample, sample_file, tmp_path):
    ys, xs = sample[1].nonzero()
    for option, value in (
        ("--point", (xs.mean(), ys.mean())),
        ("--box", (xs.min(), ys.min(), xs.max(), ys.max())),
    ):
        assert (
            lesionkit("segment", sample_file, "-o", tmp_path / "o", option, ",".join(map(str, value)))[0] == 0
        )
        assert (
            read_mask(tmp_path / "o/sample_segmentation.png", sample[1].shape[::-1])[sample[1]].mean() > 0.6
        )


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such names")
def test_names_stay_text_in_the_terminal(lesionkit, tmp_path):
    _, out, _ = lesionkit("analyze", make(tmp_path, {"[red]\x1b[2J.jpg": b"?"}))
    assert "[red]\\x1b[2J.jpg" in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.jpg"], "does not exist"),
        (["--mm-per-pixel", "0"], "above zero"),
        (["--mm-per-pixel", "1e200"], "No photo has"),
        (["--ruler", "0,0,1,1,1e200"], "No photo has"),
        (["--camera", "50,100,1e200"], "No photo has"),
        (["--mm-per-pixel", "1", "--ruler", "0,0,1,1,1"], "one source"),
        (["--mm-per-pixel", "1", "--camera", "50,100,36"], "one source"),
        (["--point", "1"], "X,Y"),
        (["--point", "99999,1"], "outside"),
        (["--structures", "9"], "1 to 5"),
        (["--method", "magic"], "default"),
        (["--export", "voc"], "coco"),
        (["--table", "missing.csv"], "missing.csv"),
        (["--masks", "missing"], "missing"),
        (["--workers", "0"], "at least 1"),
    ],
)
def test_a_wrong_call_is_one_line_and_writes_nothing(lesionkit, sample_file, tmp_path, arguments, cause):
    status, _, err = lesionkit("analyze", sample_file, "-o", tmp_path / "o", *arguments)
    assert status == 2 and cause in err and len(err.splitlines()) == 1 and not (tmp_path / "o").exists()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_full_standard_output_is_one_line(sample_file, options):
    with Path("/dev/full").open("w") as full:
        command = [*LESIONKIT, "analyze", sample_file, *options]
        ended = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert ended.returncode == 2 and len(ended.stderr.splitlines()) == 1 and "No space" in ended.stderr


@pytest.fixture(scope="module")
def batch(sample, tmp_path_factory):
    """A folder of photos, and their rows from an undisturbed local run."""
    root = tmp_path_factory.mktemp("batch")
    image = Image.fromarray(sample[0])
    make(
        root / "in",
        {f"{n:03}.jpg": encoded(image.resize((300 + n, 225)), "JPEG", quality=92) for n in range(COUNT)},
    )
    assert analyze_batch(root / "in", root / "out").all_read
    return root / "in", rows_of(root / "out")


@contextmanager
def process(*command):
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as child:
        try:
            yield child
        finally:
            child.kill()


def wait_for_figures(run, out, count):
    while len(list(out.glob("figures/*.svg"))) < count:
        assert run.poll() is None
        time.sleep(0.005)


def test_a_killed_run_goes_on(batch, tmp_path):
    photos, rows = batch
    eager = "import lesionkit.study.store as store; store._COMMIT_EVERY_S = 0; " + LESIONKIT[2]
    with process(*LESIONKIT[:2], eager, "analyze", photos, "-o", tmp_path, "--workers", 1) as run:
        wait_for_figures(run, tmp_path, 10)
    assert 9 <= analyze_batch(photos, tmp_path).reused < COUNT
    assert rows_of(tmp_path) == rows and not list(tmp_path.rglob("*.partial"))


def test_processes_give_the_same_rows_as_threads(batch, tmp_path, monkeypatch):
    monkeypatch.setattr("lesionkit.batch.workers._PROCESSES_FROM", 0)
    analyze_batch(batch[0], tmp_path, workers=Workers(2, processes=True))
    assert rows_of(tmp_path) == batch[1]


def test_a_cluster_that_loses_a_worker_gives_the_same_rows(batch, tmp_path):
    from distributed import Client

    photos, rows = batch
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address, out = f"tcp://127.0.0.1:{port}", tmp_path / "out"
    dask = [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [*dask, "worker", address, *local, "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path]
    with ExitStack() as running:
        running.enter_context(process(*dask, "scheduler", "--port", port, *local))
        doomed, _ = (running.enter_context(process(*worker)) for _ in range(2))
        with Client(address, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        run = running.enter_context(process(*LESIONKIT, "analyze", photos, "-o", out, "--scheduler", address))
        wait_for_figures(run, out, 5)
        doomed.kill()
        assert not (out / "results.csv").exists()
        assert run.wait(timeout=300) == 0
    assert rows_of(out) == rows


def test_a_scheduler_that_does_not_answer_is_a_wrong_call(lesionkit, sample_file, tmp_path, monkeypatch):
    monkeypatch.setattr("lesionkit.batch.workers._CONNECT_S", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        status, _, err = lesionkit("analyze", sample_file, "-o", tmp_path / "o", "--scheduler", address)
    assert status == 2 and "No Dask scheduler" in err and not (tmp_path / "o").exists()


def test_garbage_collection_resumes_after_the_start():
    script = (
        "import contextlib, gc, threading; from lesionkit.cli.main import main\n"
        "with contextlib.suppress(SystemExit): main()\n"
        "[thread.join() for thread in threading.enumerate()[1:]]; print(gc.isenabled())"
    )
    done = subprocess.run([sys.executable, "-c", script, "--version"], capture_output=True, text=True)
    assert done.stdout.split()[-1] == "True"


def test_ctrl_c_ends_with_a_code_of_its_own(monkeypatch, tmp_path):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("lesionkit.batch.segment.segment_batch", interrupted)
    assert CliRunner().invoke(app, ["segment", str(tmp_path), "-o", str(tmp_path)]).exit_code == 130
