"""The scores that a site's `false_accept` calls for."""

from veingate.recognition.calibration import Calibration, threshold
from veingate.site.door_settings import LOOSEST_FALSE_ACCEPT
from veingate.site.site import Site


def to_identify(site: Site, comparisons: int) -> float:
    return threshold(site.settings.door.false_accept, comparisons)


def to_verify(site: Site, comparisons: int, guess_chance: float) -> float:
    """`guess_chance` is that of the code that made the claim."""
    false_accept = site.settings.door.false_accept
    if site.modality == "thermal":  # Shape is weak evidence, so the code does its share.
        false_accept = min(false_accept / guess_chance, LOOSEST_FALSE_ACCEPT)
    return threshold(false_accept, comparisons)


def with_margin(needed: float, calibration: Calibration) -> float:
    """Beyond what a bundle is trusted for, its score counts only half."""
    return needed + max(needed - calibration.trusted_to, 0)
