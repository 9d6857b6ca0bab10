"""`lesionkit serve`"""

from contextlib import suppress
from pathlib import Path

import click

from lesionkit.cli.options import PATH, classifier_option, method_option, segmenter_option
from lesionkit.errors import needs_extra


@click.command
@click.argument(
    "results",
    type=PATH,
    required=False,
    metavar="[RESULTS_DIR]",
    help="A folder from `analyze -o`, to review.",
)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="0 takes any free port."
)
@click.option(
    "--host", default="127.0.0.1", metavar="ADDRESS", help="Any but a loopback address needs a token."
)
@click.option(
    "--token",
    show_envvar=True,
    envvar="LESIONKIT_TOKEN",
    metavar="SECRET",
    help="What every request must carry.",
)
@click.option(
    "--workers", type=int, metavar="N", help="API requests worked on at once. By default, one a core."
)
@method_option
@segmenter_option
@classifier_option
def serve(
    results: Path | None,
    port: int,
    host: str,
    token: str | None,
    workers: int | None,
    method: str,
    segmenter: Path | None,
    classifier: Path | None,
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
