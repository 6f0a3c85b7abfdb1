"""Reading a saved model of noise."""

import json
import os
from typing import Any

from mrf.arguments import as_path
from mrf.errors import InputError
from mrf.noise.base import FORMAT, FORMAT_VERSION, Noise
from mrf.noise.correlated import Correlated
from mrf.noise.varying import Curve, PoissonGaussian
from mrf.noise.white import White

_KINDS: dict[str, Any] = {kind.KIND: kind for kind in (White, PoissonGaussian, Curve, Correlated)}


def load(source: Noise | str | os.PathLike[str]) -> Noise:
    """Return the model that `Noise.save` wrote to a file. A model passes through."""
    if isinstance(source, Noise):
        return source
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"noise must be a model from mrf.noise or its file, not {source!r:.60}")
    try:
        document = json.loads(as_path("noise", source).read_bytes())
        if not isinstance(document, dict) or document.pop("format", None) != FORMAT:
            raise InputError("it is not a saved model of noise")
        if (version := document.pop("format_version", None)) != FORMAT_VERSION:
            raise InputError(f"it has the version {version}, which needs a newer mrf-priors")
        return _build(document)
    except OSError as error:
        raise InputError(f"cannot read the noise {source}: {error.strerror}") from error
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"cannot read the noise {source}: {error}") from error


def _build(document: dict[str, Any]) -> Noise:
    if (kind := _KINDS.get(document.pop("kind", None))) is None:
        raise InputError(f"its kind must be one of {', '.join(_KINDS)}")
    return kind(**{k: _build(v) if isinstance(v, dict) else v for k, v in document.items()})
