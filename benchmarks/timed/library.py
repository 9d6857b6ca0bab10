"""A folder of photos through `Analyzer.segment`, with the full-size mask, or through `Analyzer.analyze`."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import lesionkit

analyzer = lesionkit.Analyzer()
calls = {
    "segment": lambda path: analyzer.segment(path).mask.any(),
    "analyze": lambda path: analyzer.analyze(path).status,
}
with ThreadPoolExecutor(os.cpu_count()) as threads:
    list(threads.map(calls[sys.argv[1]], Path(sys.argv[2]).iterdir()))
