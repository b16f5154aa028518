"""veingate model"""

from pathlib import Path

import click

from veingate.cli.options import administrator, json_option, pass_site
from veingate.cli.output import report_fields, tell
from veingate.errors import VeingateError
from veingate.recognition.bundle import Bundle, shipped_path
from veingate.site import models, status
from veingate.site.site import Site


@click.group("model")
def command() -> None:
    """Show or change the site's model bundle."""


@command.command()
@json_option
@pass_site
def show(site: Site, as_json: bool) -> None:
    """Show the bundle that new enrolments use."""
    _report(site, as_json)


@command.command()
@click.argument("path", type=Path)
@json_option
@pass_site
def use(site: Site, path: Path, as_json: bool) -> None:
    """Move to the bundle at PATH, or to the word `shipped`. Everybody stays enrolled."""
    bundle = shipped_path(site.modality) if path == Path("shipped") else path
    if models.use(site, bundle, by=administrator()):
        tell(
            "The door runs the older model as well until its hands are enrolled again. "
            "See `veingate people list --enrol-again`."
        )
    for concern in status.beyond_the_model(site):
        tell(concern.message)
    _report(site, as_json)


@command.command()
@click.argument("path", type=Path)
def convert(path: Path) -> None:
    """Add LiteRT's files to the bundle at PATH. Its templates stay valid."""
    bundle = Bundle.open(path)
    try:
        from veingate_models import litert
    except ImportError as error:
        raise VeingateError(
            f"Converting needs {error.name}. Install veingate's extra `all`."
        ) from error
    files = litert.convert(bundle)
    bundle.rewrite(path, files=files)
    tell(f"Wrote {', '.join(files)} in {path}.")


def _report(site: Site, as_json: bool) -> None:
    bundle, hands = models.bundle(site), site.store.hands.all()
    summary = {
        "modality": bundle.modality,
        "kind": bundle.kind,
        "path": bundle.path,
        "hands": len(hands),
        "hands_on_older_models": sum(hand.kind != bundle.kind for hand in hands),
    }
    report_fields(summary, as_json=as_json)
