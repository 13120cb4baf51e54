name: Gate
on:
  pull_request:
  merge_group:
  push:
    branches: [main]
permissions:
  contents: read
env:
  BASE: >-
    ${{ github.base_ref && format('origin/{0}', github.base_ref)
    || github.event.merge_group.base_sha || github.event.before }}
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: pip install -r requirements.txt
      - run: >-
          pytest --traceeval-against "git:$BASE"
          --traceeval-html review/page.html --traceeval-pending review/pending
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: review
          path: review
