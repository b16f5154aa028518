"""veingate identify"""

from pathlib import Path

import click
import cv2

from veingate.cli.options import json_option, pass_site
from veingate.cli.recognising import answer_each, images_argument
from veingate.errors import VeingateError
from veingate.recognition.drawing import draw
from veingate.recognition.images import read_image
from veingate.recognition.recognizer import Recognizer
from veingate.site.members import Members
from veingate.site.site import Site
from veingate.store.files import replacing


@click.command("identify")
@images_argument
@click.option("--draw", "picture", type=Path, metavar="FILE.png", help="Draw what was seen.")
@json_option
@pass_site
def command(site: Site, images: tuple[str, ...], picture: Path | None, as_json: bool) -> None:
    """Say whose hand each picture shows. It never moves the lock."""
    if site.modality == "thermal":
        raise VeingateError(
            "Hand shapes are too alike to pick one person out. Use `veingate verify PERSON IMAGE`."
        )
    if picture and (len(images) > 1 or picture.suffix.lower() not in (".png", ".jpg", ".jpeg")):
        raise click.UsageError("--draw takes one IMAGE, and a name that ends in .png or .jpg.")
    if picture and picture.exists() and picture.samefile(images[0]):
        raise click.UsageError("--draw would overwrite the IMAGE. Choose another name.")
    members = Members(site)
    if picture:
        _draw(members.recognizer, Path(images[0]), picture)
    answer_each(members, images, members.identify, as_json)


def _draw(recognizer: Recognizer, image: Path, picture: Path) -> None:
    frame = read_image(image)
    drawn = draw(frame, recognizer.look(frame))
    with replacing(picture) as file:
        file.write(cv2.imencode(picture.suffix, drawn)[1].tobytes())
