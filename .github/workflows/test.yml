name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # Lint, the whole suite on PyMC 5, and the part that meets PyMC itself on PyMC 6.
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          # The last one is the default.
          python-version: |
            3.13
            3.11
      - run: .ci/run

  # What a student does: install a handout, then check right and sampled work and run pytest.
  student:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, macos-15-intel, windows-2025]
        python: ["3.11", "3.13"]
        include:
          - os: ubuntu-24.04
            python: "3.14"
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: pip install --constraint templates/constraints.txt .
      - run: |
          grade handout ../handout --only W1,M1
          cp solutions/w1_tadpole_tanks.py ../handout/exercises/
          cd ../handout
          pip install -r requirements.txt
          grade doctor
          grade show W1 | cat
          grade check W1 --fit always | cat
          pytest -k w1

  container:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install --constraint templates/constraints.txt .
      - run: grade container examples/class --course examples --out out
      - run: test -O out/results.json
