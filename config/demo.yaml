# A little of every study in a few minutes, on the photographs inside scikit-image. Nothing is
# downloaded. Its own models train only briefly: the shipped ones show what full training gives.

download: false

images:
  train: {source: scikit-image}
  test: {source: scikit-image, crop: 160}

models:
  cd-3x3-8:
    size: 3
    count: 8
    persistent: false
    boundary: fixed
    normalise_filters: false
    initialisation: uniform
    scales: coarse
    optimiser: momentum
    weight_rate: 5.0
    filter_rate: 0.1
    whiten: false
    averaging: false
    settling: 0.0
    chains: 16
    patch_size: 32
    updates: 800
  pcd-3x3-fixed: {filters_from: cd-3x3-8, learn_filters: false, updates: 1200, patch_size: 32}
  pcd-3x3-8: {size: 3, count: 8, updates: 1200, patch_size: 32}

denoising:
  quality: fast
  methods: [roth-black, cd-3x3-8, pcd-3x3-fixed, pcd-3x3-8, shipped, bls-gsm, nlsc, epll, bm3d]

ablation:
  base: pcd-3x3-8
  variants:
    no-normalisation: {normalise_filters: false}
    uniform-start: {initialisation: uniform}
  seeds: [0]
  quality: fast

leaderboard:
  datasets:
    photographs: {source: scikit-image, crop: 96}
  tuning: {images: 2, crop: 64}
  grid:
    - {datasets: [photographs], tasks: [gaussian-25], methods: [mrf-fast, non-local-means]}

restoration:
  model: pcd-3x3-8
  images: [astronaut]
  quality: fast

statistics:
  groups: 1
  patches: 1000
  size: 32
  toroidal: {chains: 16, burn_in: 500, draws: 50, spacing: 20}
  fixed: {chains: 128, burn_in: 100, draws: 8, spacing: 10, discard: 6}

beyond:
  candidates:
    gated:
      set: &gated
        {states: 16, size: 8, stride: 4, count: 64, dither: 3.0, filter_rate: 0.04, updates: 400,
         chains: 16, patch_size: 32, settling: 0.0}
    states-48: {from: gated, set: {states: 48}}
  held_back: {every: 5, size: 160}
  best: {<<: *gated, states: 48, mirror: true, updates: 600, settling: 0.05}
  beside: [shipped-best, bm3d]
  sigmas: [25]
  quality: fast

likelihood:
  models: [pcd-3x3-8, shipped-pcd-5x5-16]
  tori: [{side: 16, chains: 8, steps: 200}, {side: 32, chains: 2, steps: 200}]
  burn_in: 150

causal:
  models:
    mcgsm: {pixels: 300000, iterations: 30}
    mcgsm-multiscale: {levels: 2, reach: 1, pixels: 150000, iterations: 10}
  samples: {count: 4, size: 256, margin: 96}
  textures: {reach: 4, epochs: 40, iterations: 10}

densities:
  photographs:
    test_patches: 30000
    epll: mog
    ensembles: {ensemble: [mcgsm, mogsm-symmetric]}
    models:
      pca: {patches: 50000}
      ica: &linear {patches: 50000, steps: 1000}
      isa: *linear
      hica: {<<: *linear, layers: 3, later_steps: 300}
      l2: *linear
      lp: *linear
      lp-nested: *linear
      oica: {ica_steps: 500, chains: 2000, steps: 400, annealing_steps: 200, scored: 150}
      pot: {patches: 50000, steps: 600, annealing_steps: 500}
      dbn: {patches: 50000, steps: 800, annealing_steps: 1000, scored: 1500}
      gsm: {patches: 50000}
      mog: {components: 64, patches: 400000, updates: 12}
      mogsm: {components: 32, patches: 200000, updates: 12}
      mogsm-symmetric: {kind: mogsm, components: 32, symmetric: true, patches: 200000, updates: 12}
      mcgsm: {patches: 100000, reach: 2, features: 16, pixels: 100000, epochs: 10, iterations: 0}
