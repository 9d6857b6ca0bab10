"""What a report costs: CPU for each photo, and the time that a large one takes to open in Chromium.

    python benchmarks/large_report.py [--photos 50000]

Every entry is the synthetic sample's result, under its own name and with its own confidence.
"""

import argparse
import json
import random
import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import cv2
from playwright.sync_api import sync_playwright

from lesionkit import Analyzer
from lesionkit.photo.read import read_photo
from lesionkit.photo.synthetic import synthetic_sample
from lesionkit.report.figure import figure_svg
from lesionkit.report.write import Entry, write_report

FIGURES = 50


def seconds_to_open(report: Path) -> float:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        start = time.perf_counter()
        page.goto(report.as_uri())
        page.wait_for_selector("#tiles a")
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--photos", type=int, default=50_000)
    count = parser.parse_args().photos
    cv2.setNumThreads(1)
    analyzer, photo, chance = Analyzer(), read_photo(synthetic_sample()[0]), random.Random(0)
    result = analyzer.analyze(photo, mm_per_pixel=0.02)
    with tempfile.TemporaryDirectory() as name:
        figure = Path(name, "figure.svg")
        start = time.process_time()
        for _ in range(FIGURES):
            figure.write_bytes(figure_svg(photo, result))
        drawn = time.process_time()
        entries = (
            Entry(f"clinic/ISIC_{i:07}.jpg", replace(result, outline_confidence=chance.random()), figure)
            for i in range(count)
        )
        report = write_report(Path(name), entries, analyzer.diagnosis_card, analyzer.record())
        figures = {
            "figure_cpu_ms": 1000 * (drawn - start) / FIGURES,
            "writing_cpu_ms": 1000 * (time.process_time() - drawn) / count,
            "figure_kb": figure.stat().st_size / 1e3,
            "report_html_mb": report.stat().st_size / 1e6,
            "open_s": seconds_to_open(report),
        }
    print(json.dumps({name: round(value, 2) for name, value in figures.items()}, indent=2))


if __name__ == "__main__":
    main()
