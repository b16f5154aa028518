"""The methods that `veingate train` offers. Each is `METHOD` in the module of its name."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from veingate_models.trainer.method import Method

NAMES = ("dense", "unet-eca", "mobilefacenet", "pca-lda", "ensemble", "enn")


def named(name: str) -> "Method":
    method: Method = import_module(f"{__name__}.{name.replace('-', '_')}").METHOD
    return method
