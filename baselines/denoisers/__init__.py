"""The other denoisers of Table 1. All take and return float grey levels 0-255."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from baselines.denoisers.block_matching import bm3d, bm3d_unavailable
    from baselines.denoisers.patch_mixture import epll
    from baselines.denoisers.sparse_coding import learn_dictionary, nlsc
    from baselines.denoisers.student_experts import roth_black
    from baselines.denoisers.wavelet_gsm import bls_gsm

__all__ = ["bls_gsm", "bm3d", "bm3d_unavailable", "epll", "learn_dictionary", "nlsc", "roth_black"]

# Each is imported on first use, so that asking for one does not wait for the others' libraries.
_MODULES = {
    "bls_gsm": "wavelet_gsm",
    "bm3d": "block_matching",
    "bm3d_unavailable": "block_matching",
    "epll": "patch_mixture",
    "learn_dictionary": "sparse_coding",
    "nlsc": "sparse_coding",
    "roth_black": "student_experts",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
