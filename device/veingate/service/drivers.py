"""Opens the real devices that a site's settings name."""

from veingate.hardware.camera import Camera, CameraOptions, open_camera
from veingate.site.door_settings import CameraSettings


def open_site_camera(settings: CameraSettings) -> Camera:
    options = CameraOptions(*(getattr(settings, name) for name in CameraOptions._fields))
    return open_camera(str(settings.driver), options)
