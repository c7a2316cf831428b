"""`python -m benchmarks [section ...]` prints the tables of docs/speed.md. Linux only."""

import os
import platform
from importlib import import_module

import click

SECTIONS = ("serving", "ratios", "operations", "tuning")


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(SECTIONS))
@click.option("--rounds", type=click.IntRange(1), default=3, show_default=True, help="Of each comparison.")
@click.option("--trial", is_flag=True, help="One short round, to see that it works. Its figures mean little.")
def main(sections: tuple[str, ...], rounds: int, trial: bool) -> None:
    """Run these sections, or all of them, on an otherwise idle machine. `serving` needs wrk and two cores."""
    print(f"Python {platform.python_version()}, {len(os.sched_getaffinity(0))} cores, {platform.machine()}.")
    for section in sections or SECTIONS:
        print(f"\n## {section.title()}{' (trial)' if trial else ''}\n", flush=True)
        import_module(f"benchmarks.{section}").main(trial, 1 if trial else rounds)


main()
