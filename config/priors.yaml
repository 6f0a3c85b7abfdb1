# Our own priors, and the comparisons behind their settings.
# config/README.md explains each key.

study: priors

images:
  train: {source: bsds300}
  test: {source: bsds300}

statistics:
  models: [pcd-5x5-16]
  groups: {best: 3}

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
