"""A door has nobody to show an error to, so it needs a reason code for each."""

from collections.abc import Iterator
from contextlib import contextmanager

from veingate.errors import VeingateError
from veingate.store.files import StoreError


@contextmanager
def damage_to_the_store() -> Iterator[None]:
    """Count a missing key, or a template or model that does not load, as a damaged store."""
    try:
        yield
    except StoreError:
        raise
    except VeingateError as error:
        raise StoreError("store_damaged", str(error)) from error
