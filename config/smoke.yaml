# Every stage on tiny data, to check that the workflow runs. Its numbers mean nothing.

download: false

images:
  train: {source: scikit-image, only: 2, crop: 96}
  test: {source: scikit-image, only: [camera, astronaut], crop: 40}

patches: {count: 40, size: 48}

models:
  cd-3x3-8:
    size: 3
    count: 8
    updates: 20
    chains: 8
    patch_size: 16
    persistent: false
    boundary: fixed
    normalise_filters: false
    initialisation: uniform
  pcd-3x3-fixed:
    {filters_from: cd-3x3-8, learn_filters: false, updates: 20, chains: 8, patch_size: 16}
  pcd-3x3-8: {size: 3, count: 8, updates: 40, chains: 8, patch_size: 16}
  # Without MRF_DATA, this one and schmidt-2010 are skipped.
  pcd-3x3-fixed-2010:
    {filters_from: schmidt-2010, learn_filters: false, updates: 20, chains: 8, patch_size: 16}

calibration: {images: 1, settings: {roth-black: {steps: [5, 50]}}}

denoising:
  quality: fast
  methods: [roth-black, schmidt-2010, cd-3x3-8, pcd-3x3-8, bls-gsm, epll, bm3d]

ablation:
  base: pcd-3x3-8
  variants:
    no-normalisation: {normalise_filters: false}
    uniform-start: {initialisation: uniform}
  seeds: [0]
  images: 1
  quality: fast

controlled:
  base: pcd-3x3-8
  variants:
    cd: {boundary: fixed, persistent: false}
  seeds: [0]
  quality: fast
  samples: {toroidal: {}, fixed: {}}

restoration:
  model: pcd-3x3-8
  images: [astronaut]
  quality: fast

leaderboard:
  datasets:
    grey: {source: scikit-image, only: 2, crop: 40}
  tuning: {images: 1, crop: 40}
  grid:
    - {datasets: [grey], tasks: [gaussian-25], methods: [mrf-fast, total-variation]}

statistics:
  models: [schmidt-2010]
  groups: 1
  patches: 40
  size: 24
  toroidal: {chains: 4, burn_in: 20, draws: 8, spacing: 2}
  fixed: {chains: 4, burn_in: 20, draws: 8, spacing: 2, discard: 4}

beyond:
  candidates:
    gated: {set: &gated {states: 4, size: 4, stride: 2, count: 15, updates: 30, chains: 4, patch_size: 16}}
    dithered: {from: gated, set: {dither: 3.0}}
  held_back: {size: 24}
  best: *gated
  beside: [pcd-3x3-8, bls-gsm]
  sigmas: [25]
  quality: fast

likelihood:
  models: [pcd-3x3-8, best]
  tori: [{side: 8, chains: 4, steps: 20}]
  burn_in: 10

causal:
  models:
    mcgsm: &tiny {reach: 1, components: 2, features: 4, pixels: 4000, iterations: 20}
  samples: {count: 2, size: 32, margin: 8}
  inpainting: {size: 24, iterations: 20}
  textures: {<<: *tiny, levels: 1, size: 32}

densities:
  photographs:
    test_patches: 400
    epll: mog
    ensembles: {ensemble: [pca, mog]}
    models:
      pca: {patches: 2000}
      ica: {patches: 2000, steps: 20}
      lp: {patches: 2000, steps: 20}
      pot: {patches: 2000, steps: 20, chains: 4, annealing_steps: 20, burn_in: 10}
      mog: {components: 3, patches: 2000, updates: 3}
