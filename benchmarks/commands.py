"""Each command as a user runs it, start-up included, on all cores."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from scipy import signal

from benchmarks.subjects import HUGE, MEDIUM, SMALL, Rows, add_noise, describe, scene

_PLANES = 4


def _write_inputs(folder: Path) -> None:
    profile = signal.windows.gaussian(9, 1.6)
    kernel = np.outer(profile, profile) / profile.sum() ** 2
    np.savetxt(folder / "kernel.txt", kernel)
    for stem, colour in ("noisy", False), ("colour", True):
        huge = Image.fromarray(add_noise(scene(HUGE, colour), 25))
        huge.save(folder / f"{stem}-{describe(HUGE)}.png", compress_level=1)
    for shape in SMALL, MEDIUM:
        clean, size = scene(shape), describe(shape)
        blurred = signal.convolve2d(clean, kernel, "same", "symm")
        images = {
            f"noisy-{size}": add_noise(clean, 25),
            f"colour-{size}": add_noise(scene(shape, colour=True), 25),
            f"blurred-{size}": add_noise(blurred, 2),
            f"clean-{size}/image": clean,
            f"mask-{size}": np.random.default_rng(0).random(shape) < 0.7,
        }
        (folder / f"clean-{size}").mkdir()
        for name, image in images.items():
            Image.fromarray(image).save(folder / f"{name}.png")
        np.save(folder / f"stack-{size}.npy", add_noise(np.tile(clean, (_PLANES, 1, 1)), 25))


# A child's peak memory starts from its parent's, so a small process stands between.
_METER = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def _run(command: str, folder: Path) -> tuple[float, float]:
    """Return the seconds and the peak gigabytes of one command."""
    for earlier in folder.glob("out.*"):
        earlier.unlink()
    start = time.perf_counter()
    output = subprocess.check_output(
        [sys.executable, "-S", "-c", _METER, sys.executable, "-m", "mrf", *command.split()],
        cwd=folder,
        stderr=subprocess.PIPE,
        env=os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")},
    )
    return time.perf_counter() - start, int(output.split()[-1]) * 1024 / 1e9


def measure() -> Rows:
    """Run the commands in turn. Only the first finds numba's cache empty."""
    small = f"denoise noisy-{describe(SMALL)}.png out.png"
    warm_ups = [
        f"train clean-{describe(SMALL)} out.json --updates 2 -q",
        f"deblur blurred-{describe(SMALL)}.png kernel.txt out.png -q",
    ]
    commands = [small, "--help", "show best out.png"]
    for size in describe(SMALL), describe(MEDIUM):
        commands += [
            f"denoise noisy-{size}.png out.png",
            f"denoise colour-{size}.png out.png",
            f"denoise stack-{size}.npy out.npy --axis 0",
            f"inpaint clean-{size}/image.png mask-{size}.png out.png",
            f"deblur blurred-{size}.png kernel.txt out.png",
        ]
    commands += [
        f"train clean-{describe(MEDIUM)} out.json",
        "sample best out.png",
        "sample pcd-5x5-16 out.png",
        "sample pcd-5x5-16 out.png --count 4 --size 96",
    ]
    for stem in "noisy", "colour":
        commands.append(f"denoise {stem}-{describe(HUGE)}.png out.png --std out.tif --quality fast")
    rows: Rows = []
    with TemporaryDirectory() as name:
        _write_inputs(Path(name))
        for command in commands:
            seconds, gigabytes = _run(command, Path(name))
            cache = "warm" if rows else "cold"
            rows.append(
                {
                    "command": f"mrf {command}",
                    "cache": cache,
                    "seconds": seconds,
                    "gigabytes": gigabytes,
                }
            )
            while warm_ups:
                _run(warm_ups.pop(), Path(name))
    return rows
