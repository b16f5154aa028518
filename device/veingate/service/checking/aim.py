"""Gets an installer the camera's view: from a running door, the camera itself, or a picture."""

from collections.abc import Iterator
from contextlib import closing

from veingate.arrays import Image
from veingate.errors import VeingateError
from veingate.recognition.recognizer import Recognizer
from veingate.service.checking.bench import Bench
from veingate.service.client import DoorClient
from veingate.service.launch import check_complete, only_door
from veingate.service.messages import View
from veingate.service.pins import OUTPUTS_OF, Pins
from veingate.service.protocol import State
from veingate.service.reasons import CAMERA_FAULTS, explain
from veingate.service.seeing.eye import Eye, Glance
from veingate.service.seeing.strobe import Shot, thumbnail
from veingate.service.seeing.views import view_of
from veingate.service.seeing.window import stored_flat_field
from veingate.site import models
from veingate.site.site import Site


def views_from_door(door: DoorClient) -> Iterator[View]:
    with closing(door.follow(views=True)) as updates:
        for update in updates:
            if isinstance(update, View):
                yield update
            elif isinstance(update, State):
                _raise_camera_fault({each.reason: each.remedy for each in update.troubles})


def views_from_camera(site: Site, bench: Bench) -> Iterator[View]:
    settings = site.settings
    check_complete(settings, site.folder)
    recognizer, flat_field = models.recognizer(site, site.model_kind), stored_flat_field(site)
    with (
        only_door(site.folder),
        closing(Pins(bench.open_gpio(), settings.wiring, OUTPUTS_OF["capture"])) as leds,
    ):
        exposure_us = settings.camera.exposure_us
        eye = Eye(
            bench.open_camera, leds.set_all, exposure_us, bench.monotonic, recognizer, flat_field
        )
        with closing(eye.feed):
            while True:
                if glance := eye.step(bench.monotonic(), attentive=False):
                    yield view_of(glance)
                _raise_camera_fault(eye.feed.troubles)
                bench.sleep(0.01)


def view_of_picture(recognizer: Recognizer, picture: Image) -> View:
    sighting, small = recognizer.look(picture), thumbnail(picture)
    return view_of(Glance(Shot(picture, 0, small, 0 * small), sighting, sighting.reason, 0))


def _raise_camera_fault(troubles: dict[str, str]) -> None:
    for reason, detail in troubles.items():
        if reason in CAMERA_FAULTS:
            raise VeingateError(detail or explain(reason))
