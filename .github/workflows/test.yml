name: test

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: make ${{ matrix.target }} on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-latest, target: test}
          - {os: ubuntu-24.04-arm, target: test-library}
          - {os: macos-latest, target: test-library}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
          cache: pip
          cache-dependency-path: requirements.txt
      - run: make ${{ matrix.target }}
