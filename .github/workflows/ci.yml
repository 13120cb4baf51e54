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
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          # .ci/run tries the oldest and the newest too. The last one listed is the default.
          python-version: |
            ${{ matrix.python == '3.11' && '3.13' || '3.11' }}
            ${{ matrix.python }}
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: sudo apt-get update && sudo apt-get install --yes graphviz
      - run: .ci/run

  gate:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Hold the cases to the base's snapshots
        run: >-
          scripts/gate -n auto --traceeval-against "git:origin/$GITHUB_BASE_REF"
          --traceeval-html "$RUNNER_TEMP/traceeval/page.html" --traceeval-pending "$RUNNER_TEMP/traceeval/pending"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: traceeval
          path: ${{ runner.temp }}/traceeval
