# Restoration tasks, with a shipped model. config/README.md explains each key.

study: leaderboard

images:
  train: {source: bsds300}
  test: {source: bsds300}

restoration:
  model: pcd-5x5-16
  images: 6
  quality: standard
