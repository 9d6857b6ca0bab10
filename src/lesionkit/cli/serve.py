"""`lesionkit serve`"""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lesionkit.cli.options import ClassifierOption, MethodOption, SegmenterOption
from lesionkit.errors import needs_extra


def serve(
    results: Annotated[
        Path | None, Argument(metavar="RESULTS_DIR", help="A folder from `analyze -o`, to review.")
    ] = None,
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any but a loopback address needs a token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None, Option(envvar="LESIONKIT_TOKEN", metavar="SECRET", help="What every request must carry.")
    ] = None,
    workers: Annotated[
        int | None, Option(metavar="N", help="API requests worked on at once. By default, one a core.")
    ] = None,
    method: MethodOption = "default",
    segmenter: SegmenterOption = None,
    classifier: ClassifierOption = None,
) -> None:
    """Open the page, where you can look, correct and compare, and the HTTP API."""
    from lesionkit.analysis.analyzer import Analyzer
    from lesionkit.batch.workers import Workers

    with needs_extra("web"):
        from lesionkit.web.access import Access, is_loopback
        from lesionkit.web.app import create_app
        from lesionkit.web.server import listen, server_for, url_of

    access = Access(host, token)
    analyzer = Analyzer(method, segmenter=segmenter, classifier=classifier)
    app = create_app(analyzer, results, access=access, pool=Workers(workers, processes=True))
    with listen(host, port) as listener, suppress(KeyboardInterrupt):
        print(
            f"lesionkit is at {url_of(listener)} (API: {url_of(listener)}docs). Ctrl+C stops it.", flush=True
        )
        if not is_loopback(host):
            print(
                "Photos and the token cross the network unencrypted, unless a TLS proxy is in front.",
                flush=True,
            )
        server_for(app).run([listener])
