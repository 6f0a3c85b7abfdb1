name: mrf-priors
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  # The one library that pip would have to compile. Keep its version that of requirements.txt.
  - immutables=0.21
  - pip
  - pip:
      - -r requirements.txt
      - -e .
