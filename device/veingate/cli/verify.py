"""veingate verify"""

from functools import partial

import click

from veingate.cli.options import json_option, pass_site
from veingate.cli.recognising import answer_each, images_argument
from veingate.site import codes
from veingate.site.members import Members
from veingate.site.site import Site


@click.command("verify")
@click.argument("name", metavar="PERSON")
@images_argument
@json_option
@pass_site
def command(site: Site, name: str, images: tuple[str, ...], as_json: bool) -> None:
    """Say whether each picture shows PERSON's hand, as if they had typed their code first."""
    person = site.person(name)
    members = Members(site, only=person.id)
    verify = partial(members.verify, person.id, guess_chance=codes.guess_chance(site))
    answer_each(members, images, verify, as_json)
