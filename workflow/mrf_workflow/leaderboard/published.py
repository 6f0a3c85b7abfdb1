"""Published PSNR, in dB, under the leaderboard's protocols. Their authors drew other noise."""

SOURCE = "the README of cszn/DnCNN and the result tables of cszn/DPIR"

#: Data set -> method -> PSNR under Gaussian noise of each of `SIGMAS`.
SIGMAS: tuple[float, ...] = (15, 25, 50)
DENOISING = {
    "bsd68": {
        "BM3D": (31.07, 28.57, 25.62),
        "EPLL": (31.21, 28.68, 25.67),
        "WNNM": (31.37, 28.83, 25.87),
        "TNRD": (31.42, 28.92, 25.97),
        "FFDNet": (31.63, 29.19, 26.29),
        "DnCNN": (31.73, 29.23, 26.23),
        "DRUNet": (31.91, 29.48, 26.59),
    },
    "set12": {
        "BM3D": (32.37, 29.97, 26.72),
        "WNNM": (32.70, 30.28, 27.05),
        "FFDNet": (32.75, 30.43, 27.32),
        "DnCNN": (32.86, 30.44, 27.18),
        "DRUNet": (33.25, 30.94, 27.90),
    },
    "cbsd68": {
        "BM3D": (33.52, 30.71, 27.38),
        "FFDNet": (33.87, 31.21, 27.96),
        "DnCNN": (33.90, 31.24, 27.95),
        "DRUNet": (34.30, 31.69, 28.51),
    },
}

#: (Data set, task) -> method -> PSNR.
PSNR = {
    (dataset, f"gaussian-{sigma}"): {method: each[index] for method, each in methods.items()}
    for dataset, methods in DENOISING.items()
    for index, sigma in enumerate(SIGMAS)
} | {
    ("set5", "upscaling-2"): {"TNRD": 36.86, "DnCNN": 37.58},
    ("kodak", "demosaicing"): {
        "Malvar": 35.78,
        "Residual interpolation": 39.23,
        "LSSC": 41.43,
        "DPIR": 42.68,
    },
}
