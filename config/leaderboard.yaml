# Our default call and its peers, on public data sets. docs/leaderboard.md gives the protocols, and
# config/README.md explains each key.

study: leaderboard

leaderboard:
  # These are shortened, to save time.
  datasets:
    kodak-8: {source: kodak, only: 8}
    levin-16: {source: levin, only: [im1_kernel1, im1_kernel3, im1_kernel5, im1_kernel7,
                                     im2_kernel2, im2_kernel4, im2_kernel6, im2_kernel8,
                                     im3_kernel1, im3_kernel3, im3_kernel5, im3_kernel7,
                                     im4_kernel2, im4_kernel4, im4_kernel6, im4_kernel8]}
  methods: [mrf, peers]
  grid:
    - datasets: [set12]
      tasks: [gaussian-15, gaussian-25, gaussian-50]
      methods: [mrf, mrf-fast, mrf-blind, pcd-5x5-16, peers]
    - {datasets: [bsd68], tasks: [gaussian-25], methods: [mrf, mrf-fast, peers]}
    - {datasets: [cbsd68], tasks: [gaussian-25]}
    - {datasets: [set12], tasks: [poisson-gaussian, correlated], methods: [mrf-blind, mrf, peers]}
    - {datasets: [cc15, fmd], tasks: [real-noise], methods: [mrf-blind, bm3d-blind, bm3d-untuned, peers]}
    - {datasets: [set12], tasks: [inpainting-random, inpainting-strokes, deblurring]}
    - {datasets: [levin-16], tasks: [real-blur], methods: [mrf-blind, peers]}
    - {datasets: [set5], tasks: [upscaling-2]}
    - {datasets: [kodak-8], tasks: [demosaicing]}

restoration:
  model: pcd-5x5-16
  images: 6
  quality: standard
