"""`python -m benchmarks [section ...]` prints the benchmarks as Markdown. Linux only.

The mixes that are served are generated. Tuning runs on Yeh's table.
"""

import os
import platform
from importlib import import_module

import click

SECTIONS = ("serving", "ratios", "limits", "features", "designs", "tuning")
WITH_ROUNDS = ("serving", "ratios")


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(SECTIONS))
@click.option("--rounds", type=click.IntRange(1), default=5, show_default=True, help="Of `serving` and `ratios`.")
@click.option("--trial", is_flag=True, help="One short round, to see that it works. Its figures mean little.")
def main(sections: tuple[str, ...], rounds: int, trial: bool) -> None:
    """Run these sections, or all of them, on an otherwise idle machine. `serving` needs wrk and two cores."""
    print(f"Python {platform.python_version()}, {len(os.sched_getaffinity(0))} cores, {platform.machine()}.")
    for section in sections or SECTIONS:
        print(f"\n## {section.title()}{' (trial)' if trial else ''}\n", flush=True)
        import_module(f"benchmarks.{section}").main(trial, **({"rounds": rounds} if section in WITH_ROUNDS else {}))


main()
