"""ImageJ's metadata."""

import re
from typing import Any

_EXTRAS = ("Info", "Labels", "Ranges", "LUTs", "ROI", "Overlays", "Properties")
# The display range, and the function that calibrates values, with its coefficients and unit.
_ABOUT_VALUES = re.compile(r"^(min|max|cf|c\d+|vunit|zeroclip)=.*\n?", re.MULTILINE)
_LOCATION = re.compile(r"^.*GPS.*\n?", re.MULTILINE)


def extras(metadata: dict[str, Any]) -> dict[str, Any]:
    """Return what ImageJ keeps outside its description, less a photograph's location."""
    kept = {name: metadata[name] for name in _EXTRAS if name in metadata}
    # ImageJ copies the EXIF of what it opens into these texts.
    if "Info" in kept:
        kept["Info"] = _LOCATION.sub("", kept["Info"])
    if "Labels" in kept:
        labels = [kept["Labels"]] if isinstance(kept["Labels"], str) else kept["Labels"]
        kept["Labels"] = [_LOCATION.sub("", label) for label in labels]
    return kept


def geometry(description: str) -> str:
    """Return a description without what it says of values."""
    return _ABOUT_VALUES.sub("", description)
