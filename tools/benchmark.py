"""Times veingate on this computer. No mode needs any data.

With no mode, it runs `recognition`.
"""

import sys
from importlib import import_module
from pathlib import Path

import click

sys.path.append(str(Path(__file__).parents[1] / "tests"))  # For stand-ins, a broker and a browser.

# Each is `main` in a module that is imported only to run: some need the extra `test`.
MODES = {
    "recognition": ("recognition", "Frame to decision, by stage and gallery size."),
    "runtimes": ("runtimes", "Every runtime and precision, and the fastest settings."),
    "wide": ("wide", "Every feature and interface, at a usual size and at ten times that."),
    "footprint": ("footprint", "The running door's start-up, memory and idle CPU."),
    "console": ("console_load", "The console in a browser, and what it costs the door."),
    "doors": ("several_doors", "Three doors that share their people."),
}
_LIST = "\n".join(f"{mode:13}{about}" for mode, (_, about) in MODES.items())


@click.command(
    help=f"{__doc__}\n\b\n{_LIST}",
    context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False},
)
@click.argument("arguments", metavar="[MODE] [ITS OPTIONS]", nargs=-1, type=click.UNPROCESSED)
def benchmark(arguments: tuple[str, ...]) -> None:
    from veingate import VeingateError

    if not arguments or arguments[0].startswith("-"):
        arguments = ("recognition", *arguments)
    mode, *options = arguments
    if mode not in MODES:
        raise click.UsageError(f"The modes are {', '.join(MODES)}.")
    try:
        import_module(f"benchmarking.{MODES[mode][0]}").main(options, f"benchmark.py {mode}")
    except ModuleNotFoundError as error:
        raise click.UsageError(f"This needs {error.name}. Install the extra `test`.") from error
    except VeingateError as error:
        raise click.UsageError(str(error)) from error


if __name__ == "__main__":
    benchmark()
