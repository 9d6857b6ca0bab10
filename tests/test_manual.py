"""Each page's examples run in order, among the files that they name, and its links lead somewhere."""

import json
import pkgutil
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from browsing import serving
from made_data import save

from lesionkit import Analyzer
from lesionkit.cli import reference
from lesionkit.cli.main import app, main
from lesionkit.photo.synthetic import synthetic_sample
from lesionkit.train.recipe import read_recipe
from lesionkit.train.run import make_task
from lesionkit.web.app import create_app

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
# These wait for a person, a cluster, a long training or its model. Only their arguments are checked.
NOT_RUN = re.compile(r"lesionkit (serve|.*--scheduler|train (?!fine-tune-outline)|card)")
SHORT_TRAINING = ["--set", "steps=1", "--set", "batch_size=2", "--set", "drop_duplicates=false"]


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("manual"), ["image,dx,skin_type,patient_id"]
    for seed in range(44):
        pixels, mask = (plane[::2, ::2] for plane in synthetic_sample(seed, hair=0, caption=False))
        save(folder / f"clinic/photos/{seed}.jpg", pixels)
        save(folder / f"clinic/masks/{seed}.png", mask)
        rows.append(f"{seed},{('mel', 'nv')[seed % 2]},II,{seed}")
        if seed < 4:
            for name in ("photos", "new-photos", "few/photos"):
                save(folder / f"{name}/{seed}.jpg", pixels)
            for name in ("masks", "my-masks", "few/masks"):
                save(folder / f"{name}/{seed}.png", mask)
    (folder / "clinic/cases.csv").write_text("\n".join(rows))
    (folder / "few/cases.csv").write_text("\n".join(rows[:5]))
    (folder / "my.csv").write_text("image,melanoma\n0,0.9\n1,0.1\n2,0.4\n3,0.5")
    book = openpyxl.Workbook()
    for row in rows[:5]:
        book.active.append(row.split(","))
    book.save(folder / "patients.xlsx")
    book = openpyxl.Workbook()
    book.active.append(["Photo", "Patient", "Lesion", "Visit date", "Histology"])
    for seed, month, finding in ((0, 1, None), (1, 7, "melanoma in situ"), (2, 1, "naevus")):
        book.active.append([f"photos/{seed}.jpg", 17 + seed // 2, "left arm", f"2026-0{month}-14", finding])
    book.save(folder / "visits.xlsx")
    for name in ("isic2017", "isic2018", "PH2Dataset"):
        shutil.copytree(folder / "few", folder / name)
    for name in ("photo", "january", "july"):
        save(folder / f"{name}.jpg", synthetic_sample()[0])
    return folder


def run_command(line, monkeypatch):
    words = shlex.split(line, comments=True)
    if NOT_RUN.match(line):
        app.commands[words[1]].make_context(words[1], words[2:])
        return
    monkeypatch.setattr(sys, "argv", words + SHORT_TRAINING * (words[1] == "train"))
    with pytest.raises(SystemExit) as stop:
        main()
    assert stop.value.code == 0, line


def run_curl(line):
    with serving(create_app(Analyzer())) as url:
        words = shlex.split(line.replace("http://127.0.0.1:8000/", url))
        answer = subprocess.run([*words, "--fail", "--noproxy", "*"], capture_output=True, check=True)
    assert json.loads(answer.stdout)["format_version"] == 1


@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if blocks(page)])
def test_the_examples_run(name, files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "work"))
    for language, code in blocks(PAGES[name]):
        if language == "python":
            exec(code.replace("steps=200", "steps=1"), {})
        elif language == "toml":
            Path("recipe.toml").write_text(code)
            assert make_task(read_recipe("recipe.toml"))
        for line in code.splitlines() if language in ("", "sh") else ():
            if line.startswith("lesionkit "):
                run_command(line, monkeypatch)
            elif line.startswith("curl ") and shutil.which("curl"):
                run_curl(line)


@pytest.mark.parametrize("name", PAGES)
def test_what_the_prose_names_is_there(name):
    text = PAGES[name].read_text(encoding="utf-8")
    prose = " ".join(re.sub(r"(?ms)^```.*?^```", "", text).split())
    commands = app.commands.values()
    options = {
        flag for command in commands for one in command.params for flag in one.opts + one.secondary_opts
    }
    for script in ROOT.glob("benchmarks/*.py"):
        options |= set(re.findall(r'"(--[a-z-]+)"', script.read_text(encoding="utf-8")))
    for code in re.findall(r"`(.*?)`", prose):
        if code.startswith(("--", "lesionkit ")):
            assert set(re.findall(r"--[a-z-]+[a-z]\b(?!-)", code)) <= {*options, "--help"}, code
        elif dotted := re.match(r"lesionkit(\.\w+)+", code):
            assert pkgutil.resolve_name(dotted[0]), code
    for path in re.findall(r"\b(?:benchmarks|tests|src)/[\w/.]+", text):
        assert (ROOT / path.rstrip(".")).exists(), path


@pytest.mark.parametrize("name", PAGES)
def test_the_links_lead_somewhere(name):
    page = PAGES[name]
    for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def test_the_references_are_current():
    stale = [name for name, text in reference.pages().items() if PAGES[name].read_text("utf-8") != text]
    assert stale == [], "Run: python -m lesionkit.cli.reference docs"
