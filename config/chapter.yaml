# The density models of the chapter on natural image statistics.
# config/README.md explains each key.

study: chapter

images:
  train: {source: bsds300}
  test: {source: bsds300}

# The shipped MRFs' denoising and samples, to set beside their likelihood. EPLL uses the mixture below.
denoising:
  quality: fast
  methods: [pairwise, pcd-3x3-8, pcd-5x5-16, best, epll]

statistics:
  models: &mrfs [pairwise, pcd-3x3-8, pcd-5x5-16, best]
  groups: {pairwise: 1, pcd-3x3-8: 1, pcd-5x5-16: 1, best: 1}

likelihood:
  models: *mrfs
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
