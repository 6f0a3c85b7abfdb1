# The full reproduction of Gao & Roth (2012). config/README.md explains each key.

images:
  train: {source: bsds300}
  test: {source: bsds300}

# The paper crops 1000, whose sampling error alone would use up its limit on KL.
patches: {count: 20000, size: 48}

models:
  pairwise: {pairwise: true, updates: 4000, settling: 0.7}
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
  # Denoising quality is reached in a few thousand updates. The rest settle the samples' contrast.
  pcd-3x3-fixed: {filters_from: cd-3x3-8, learn_filters: false, updates: 18000, settling: 0.93}
  pcd-3x3-8: {size: 3, count: 8, updates: 18000, settling: 0.8}
  pcd-5x5-8: {size: 5, count: 8, dither: 3.0, ridge: 0.0003, updates: 15000, settling: 0.6}
  pcd-5x5-16:
    {size: 5, count: 16, dither: 1.5, ridge: 0.0003, scales: narrow, chains: 64, patch_size: 32,
     updates: 23000, settling: 0.15, calibration: 9000, settling_size: 32}

denoising:
  protocols: [8bit]
  sigmas: [25]
  quality: paper
  methods:
    - pairwise
    - roth-black
    - cd-3x3-8
    - pcd-3x3-fixed
    - pcd-3x3-8
    - pcd-5x5-8
    # At "paper", Monte Carlo error costs as much as this model gains over the one before.
    - {use: pcd-5x5-16, quality: precise}
    - bls-gsm
    - nlsc
    - epll
    - bm3d

# The base model is trained in full from each seed. The variants train briefly, as "brief" does.
ablation:
  base: pcd-3x3-8
  control: brief
  variants:
    brief: &brief {updates: 1500, settling: 0.3, patch_size: 32}
    # The paper's four changes
    no-persistence: {<<: *brief, persistent: false, boundary: fixed}
    fixed-border: {<<: *brief, boundary: fixed}
    no-normalisation: {<<: *brief, normalise_filters: false}
    uniform-start: {<<: *brief, initialisation: uniform}
    # Ours
    no-natural-gradient: {<<: *brief, optimiser: adam}
    no-damping: {<<: *brief, damping: false}
    no-rescaling: {<<: *brief, rescaling: false}
    no-averaging: {<<: *brief, averaging: false}
    no-whitening: {<<: *brief, whiten: false}
    coarse-scales: {<<: *brief, scales: coarse}
    # Only the 5×5 models use this one, so here it is turned on.
    dither: {<<: *brief, dither: 3.0}
  seeds: [0, 1, 2]
  images: 5
  quality: fast

restoration:
  model: pcd-5x5-16
  images: 6
  quality: standard

statistics:
  patches: 10000
  size: 48
  # A chain takes about 1000 sweeps to forget its contrast.
  toroidal: {chains: 16, burn_in: 3000, draws: 110, spacing: 200}
  fixed: {chains: 256, burn_in: 500, draws: 10, spacing: 50, discard: 10}
  # A KL of 0.002 takes thousands of independent samples to resolve.
  groups: {best: 6, pcd-5x5-16: 10, pcd-5x5-8: 1, pairwise: 1}

beyond:
  # Each candidate changes one thing, and what that thing needs. docs/beyond.md has the results.
  candidates:
    experts:
      set: {size: 5, count: 16, dither: 3.0, updates: 1000, settling: 0.0, patch_size: 32}
    gated: {from: experts, set: {states: 16, count: 24, filter_rate: 0.04}}
    larger: {from: gated, set: {size: 6, count: 48}}
    stride-3: {from: larger, set: {stride: 3, patch_size: 33}}
    stride-4: {from: stride-3, set: {size: 8, stride: 4, count: 64, patch_size: 32}}
    states-64: {from: stride-4, set: {states: 64}}
    no-dither: {from: states-64, set: {dither: 0.0}}
    mirrored: {from: states-64, set: {mirror: true}}
    filters-128: {from: mirrored, set: {count: 128}}
    states-256: {from: filters-128, set: {states: 256}}
    longer: {from: states-256, set: {updates: 3000}}
  best:
    {size: 8, stride: 4, count: 128, states: 384, dither: 3.0, mirror: true, filter_rate: 0.04,
     updates: 14000, settling: 0.2, settling_size: 24}
  beside: [pcd-5x5-16, bls-gsm, epll, bm3d]
  sigmas: [15, 25, 50]
  # "standard" loses 0.06 dB less to Monte Carlo error, and takes 2.5 times as long.
  quality: fast

likelihood:
  tori:
    - {side: 16, chains: 16, steps: 600}
    - {side: 32, chains: 8, steps: 1000}
    - {side: 64, chains: 3, steps: 6000}
  burn_in: 1000

causal:
  models:
    # The chapter's size: 24 neighbours and 8 components.
    mcgsm: {pixels: 4000000, epochs: 20, iterations: 50}
    mcgsm-multiscale: {levels: 3, reach: 2, features: 64, pixels: 1500000, epochs: 15, iterations: 10}
    mcgsm-large:
      {reach: 4, components: 64, scales: 2, features: 48, pixels: 4000000, epochs: 15, iterations: 0}
  textures: {reach: 6, components: 16, features: 48, epochs: 150, iterations: 20}

densities:
  bsds300:
    epll: mog
    ensembles: {ensemble: [mcgsm, mogsm]}
    models:
      pca: {patches: 2000000}
      ica: &linear {patches: 1000000, steps: 6000}
      isa: *linear
      hica: {<<: *linear, layers: 8, later_steps: 1500}
      l2: *linear
      lp: *linear
      lp-nested: *linear
      oica: {chains: 20000, steps: 8000, scored: 1000}
      pot: {patches: 1000000, steps: 6000, annealing_steps: 4000}
      dbn: {patches: 1000000, steps: 6000, scored: 20000}
      gsm: {patches: 1000000}
      mog: {components: 200, patches: 8000000}
      mogsm: {components: 200, scales: 16, patches: 6000000}
      mcgsm:
        {patches: 2500000, reach: 4, components: 64, scales: 2, features: 48, pixels: 2000000,
         epochs: 12, iterations: 0}
  vanhateren:
    test_patches: 60000
    models:
      pca: {patches: 300000}
      ica: &wide {patches: 500000, steps: 4000}
      isa: *wide
      hica: {<<: *wide, later_steps: 1000}
      l2: *wide
      lp: *wide
      lp-nested: *wide
      oica: {chains: 12000, steps: 3000, scored: 240}
      pot: {patches: 500000, steps: 3000, annealing_steps: 2000}
      dbn: {patches: 500000, scored: 6000}
      gsm: {patches: 300000, updates: 20}
      # The chapter's mixtures have 32 components.
      mog: {components: 32, patches: 1200000, updates: 15}
      mogsm: {components: 32, scales: 16, patches: 1200000, updates: 15}
