# The reproduction of Gao & Roth (2012). config/README.md explains each key.

study: paper

images:
  train: {source: bsds300}
  test: {source: bsds300}

# The paper crops 1000, whose sampling error alone would use up its limit on KL.
patches: {count: 20000, size: 48}

models:
  # Every PCD model has this one recipe, and differs only in its filters.
  pcd-3x3-8: {<<: &recipe {updates: 12000, settling: 0.6, ridge: 0.0003, whiten: false}, size: 3, count: 8}
  pcd-5x5-8: {<<: *recipe, size: 5, count: 8}
  pcd-5x5-16: {<<: *recipe, size: 5, count: 16}
  pairwise: {<<: *recipe, pairwise: true}
  pcd-3x3-fixed: {<<: *recipe, filters_from: cd-3x3-8, learn_filters: false}
  # These two hold other people's filters, so they are neither committed nor shipped.
  pcd-3x3-fixed-2010: {<<: *recipe, filters_from: schmidt-2010, learn_filters: false}
  pcd-5x5-16-fixed-2012: {<<: *recipe, filters_from: gao-roth-2012, learn_filters: false}
  # The paper's procedure with none of our stabilisers. It gives no step sizes, so those are ours.
  pcd-3x3-8-as-written:
    <<: &written
      {optimiser: momentum, weight_rate: 1.0, filter_rate: 0.3, scales: coarse, whiten: false,
       damping: false, rescaling: false, averaging: false, settling: 0.0, patches: 1000}
    size: 3
    count: 8
    updates: 12000
  # The procedure of Schmidt, Gao and Roth (2010).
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
    chains: 20
    updates: 3000

calibration:
  images: 8
  settings:
    nlsc: {radius: [4, 8, 16, 32]}
    roth-black: {steps: [150, 225, 300, 450]}

denoising:
  protocols: [8bit]
  sigmas: [25]
  # The quality `paper` would take the study past 240 CPU minutes.
  quality: standard
  batch: 17
  methods:
    - pairwise
    - roth-black
    - cd-3x3-8
    - pcd-3x3-fixed
    - schmidt-2010
    - pcd-3x3-fixed-2010
    - pcd-3x3-8-as-written
    - pcd-3x3-8
    - pcd-5x5-8
    - pcd-5x5-16
    - pcd-5x5-16-fixed-2012
    - bls-gsm
    - nlsc
    - bm3d

statistics:
  models: [schmidt-2010]
  patches: 10000
  size: 48
  # A chain takes about 1000 sweeps to forget its contrast.
  toroidal: {chains: 16, burn_in: 2000, draws: 85, spacing: 200}
  fixed: {chains: 128, burn_in: 500, draws: 10, spacing: 50, discard: 10}
  groups: 1

# Sections 3.1 and 3.2. The three share their optimiser, scales, start, length and number of sweeps.
controlled:
  base: pcd-3x3-8
  with_base: false
  variants:
    pcd-torus: &brief {updates: 2000, chains: 16}
    pcd-fixed-border: {<<: *brief, boundary: fixed}
    cd: {<<: *brief, boundary: fixed, persistent: false}
  controls: {cd: pcd-fixed-border}
  quality: fast
  batch: 68
  samples:
    toroidal: &short {burn_in: 800, draws: 20, spacing: 60}
    fixed: {chains: 64, burn_in: 200, draws: 5, spacing: 50}

ablation:
  base: pcd-3x3-8
  with_base: false
  variants:
    brief: *brief
    # Our stabilisers
    no-natural-gradient: {<<: *brief, optimiser: adam}
    no-damping: {<<: *brief, damping: false}
    no-rescaling: {<<: *brief, rescaling: false}
    no-averaging: {<<: *brief, averaging: false}
    coarse-scales: {<<: *brief, scales: coarse}
    # Two that the recipe leaves out
    with-whitening: {<<: *brief, whiten: true}
    with-dither: {<<: *brief, dither: 1.0}
    # Sections 3.3 and 3.4, under the optimiser that the paper describes
    written: {<<: [*brief, *written]}
    written-no-normalisation: {<<: [*brief, *written], normalise_filters: false}
    written-uniform-start: {<<: [*brief, *written], initialisation: uniform}
  controls: {written-no-normalisation: written, written-uniform-start: written}
  images: 4
  quality: fast
  samples: {toroidal: *short}
