"""`lesionkit methods`"""

import click


@click.command
def methods() -> None:
    """List the methods that --method accepts."""
    from lesionkit.analysis.methods import METHODS

    width = max(map(len, METHODS))
    for name, entry in METHODS.items():
        print(f"{name:{width}}  {entry.summary}")
