"""The notice that a person reads before their hand is enrolled."""

import re

from veingate.site.site import Site


def notice(site: Site) -> list[str]:
    """Its paragraphs: the site's own, or else a summary of what the settings really do."""
    if own := site.settings.console.notice:
        return re.split(r"\n\s*\n", own.strip())
    keep = site.settings.retention
    what = "shape" if site.modality == "thermal" else "veins"
    return [
        f"This door can know you by your hand. It keeps numbers that describe your hand's {what}, "
        "encrypted, and uses them only to let you in. It keeps no pictures.",
        f"They are deleted when you ask, {keep.hands_after_membership_days} days after your "
        f"membership ends, or after {keep.unused_hands_days} days without a visit. Scheduled "
        f"backups last {keep.backup_days} days, and the log of entries {keep.log_days} days.",
        "You may say no, now or later, and have a code with the same hours instead.",
    ]
