"""What may be a name."""

import unicodedata

from veingate.errors import VeingateError

LONGEST_NAME = 100
_DIRECTION_OVERRIDES = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\ufeff"))  # Comes with pasted text.


def clean_name(text: str) -> str:
    """Tidy a name, or refuse one that could not be shown as it is."""
    name = " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise VeingateError(f"A name needs 1 to {LONGEST_NAME} characters; this has {len(name)}.")
    if any(unicodedata.category(c) in ("Cc", "Cs") or c in _DIRECTION_OVERRIDES for c in name):
        raise VeingateError(f"The name {name!r} holds a control character. Type it again.")
    if not any(map(str.isalnum, name)):
        raise VeingateError(f"The name {name!r} has no letter or digit. Give a real one.")
    return name
