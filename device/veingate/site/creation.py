"""Making a new site."""

from pathlib import Path

from veingate.errors import VeingateError
from veingate.recognition.bundle import Bundle, shipped_path
from veingate.site import ledger, models
from veingate.site.clock import Clock, SystemClock
from veingate.site.settings import (
    SETTINGS_FILE,
    host_time_zone,
    is_time_zone,
    load_settings,
    new_settings_text,
)
from veingate.site.site import Site
from veingate.store.files import make_site_folder, replacing
from veingate.store.keys import new_id
from veingate.store.store import Store


def create_site(
    folder: Path,
    *,
    by: str,
    modality: str | None = None,
    model: Path | None = None,
    timezone: str | None = None,
    clock: Clock | None = None,
) -> Site:
    """Make a site that admits nobody. Settings that are already in the folder are kept."""
    bundle = Bundle.open(model or shipped_path(modality or "palm"))
    models.check_modality(bundle, modality or bundle.modality)
    if timezone is not None and not is_time_zone(timezone):
        raise VeingateError(f"{timezone!r} is not a time zone. Use a name such as Europe/Berlin.")
    store = Store(folder)
    _refuse_existing(store)
    make_site_folder(folder)
    with store.draft() as draft:
        _refuse_existing(store)  # Another `init` may have had its turn first.
        if not (folder / SETTINGS_FILE).exists():
            with replacing(folder / SETTINGS_FILE) as file:
                file.write(new_settings_text(timezone or host_time_zone()).encode())
        (folder / SETTINGS_FILE).chmod(0o600)
        site = Site(folder, load_settings(folder), draft, clock or SystemClock())
        draft.start_empty()
        with site.write():
            draft.state.set("site", new_id())
            draft.state.set("modality", bundle.modality)
            models.keep(site, bundle)
            ledger.note(site, "site_created")
            site.record("site_created", by=by, modality=bundle.modality)
        with store.db.only_writer():
            store.adopt(draft, in_place=False)
    site.store = store
    ledger.update_copies(site)
    return site


def _refuse_existing(store: Store) -> None:
    if store.db.path.exists():
        raise VeingateError(f"{store.folder} already holds a site. Choose another folder.")
