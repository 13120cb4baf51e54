name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    steps:
      - if: runner.os == 'Windows'
        # The tests compare files of this repository byte for byte.
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          # .ci/run tries the oldest and the newest too. The last one listed is the default.
          python-version: |
            ${{ matrix.python == '3.11' && '3.13' || '3.11' }}
            ${{ matrix.python }}
      - uses: actions/setup-node@v7
        with:
          node-version: 22
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes graphviz git-lfs strace
      - if: runner.os == 'macOS'
        run: brew install graphviz git-lfs
      - if: runner.os != 'Windows'
        run: .ci/run
      - if: runner.os == 'Windows'
        shell: bash
        run: |
          python -m pip install --constraint requirements.lock --editable '.[images]' psutil pytest-cov pytest-timeout attrs pydantic
          python -m pytest -n auto -q -rs tests/subjects tests/runs tests/plugin/fixture tests/windows

  coverage:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v7
        with:
          node-version: 22
      - run: sudo apt-get update && sudo apt-get install --yes graphviz git-lfs strace
      - run: scripts/coverage >>"$GITHUB_STEP_SUMMARY"

  gate:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v7
        with:
          node-version: 22
      - name: Hold the cases to the base's snapshots
        run: >-
          scripts/gate -n auto --traceeval-against "git:origin/$GITHUB_BASE_REF"
          --traceeval-html "$RUNNER_TEMP/traceeval/page.html" --traceeval-pending "$RUNNER_TEMP/traceeval/pending"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: traceeval
          path: ${{ runner.temp }}/traceeval
