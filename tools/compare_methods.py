"""Trains and measures the published methods, and writes docs/methods.md.

python tools/compare_methods.py DATA [STUDY...]

A finished study is kept in --runs and not repeated, so a second run only retakes the timings.
"""

from pathlib import Path
from pkgutil import resolve_name

import click
import msgspec

from studies.study import Bench, Findings

ROOT = Path(__file__).parent.parent
STUDIES = {
    "unet-eca": "unet_eca:run",
    "mobilefacenet": "mobilefacenet:run",
    "keypoints": "keypoints:run",
    "pca-lda": "pca_lda:run",
    "ensemble": "ensemble:run",
    "enn": "enn:run",
    "dense-palm": "dense:palm",
    "dense-finger": "dense:finger",
    "dense-flicker": "dense:flicker",
    "small-sets": "small_sets:run",
}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(list(STUDIES)), metavar="[STUDY]...")
@click.option("--runs", type=Path, default=ROOT / "runs/methods", help="[runs/methods]")
@click.option("--again", is_flag=True, help="Measure finished studies again, without training.")
def compare_methods(data: Path, names: tuple[str, ...], runs: Path, again: bool) -> None:
    finished = {}
    for name in names or STUDIES:
        bench = Bench(data, runs.resolve() / name)
        kept = bench.runs / "findings.json"
        if again or not kept.exists():
            bench.runs.mkdir(parents=True, exist_ok=True)
            kept.write_bytes(msgspec.json.encode(resolve_name(f"studies.{STUDIES[name]}")(bench)))
        finished[bench.runs] = msgspec.json.decode(kept.read_bytes(), type=Findings)
    from studies.page import page

    if names:
        click.echo(page(finished))
    else:
        (ROOT / "docs/methods.md").write_text(page(finished), encoding="utf-8")


if __name__ == "__main__":
    compare_methods()
