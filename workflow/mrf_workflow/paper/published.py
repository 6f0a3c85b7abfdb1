"""Published denoising scores on the 68 test images."""

#: The noise level of Table 1.
SIGMA = 25

#: Method -> (PSNR in dB, SSIM), from Table 1 of Gao & Roth (2012). A row of that table stands twice
#: where we have two versions of it. The pairwise MRF is not in the table: its PSNR is from Schmidt,
#: Gao and Roth (2010).
TABLE_1: dict[str, tuple[float, float | None]] = {
    "pairwise": (27.54, None),
    "roth-black": (27.44, 0.746),
    "schmidt-2010": (27.95, 0.788),
    "pcd-3x3-fixed-2010": (28.10, 0.793),
    "pcd-3x3-8-as-written": (28.18, 0.796),
    "pcd-3x3-8": (28.18, 0.796),
    "pcd-5x5-8": (28.22, 0.797),
    "pcd-5x5-16": (28.26, 0.799),
    "pcd-5x5-16-fixed-2012": (28.26, 0.799),
    "bls-gsm": (28.02, 0.789),
    "nlsc": (28.28, 0.799),
    "bm3d": (28.35, 0.797),
}
