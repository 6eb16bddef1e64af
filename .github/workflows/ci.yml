name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  check:
    name: .ci/${{ matrix.script }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        script: [run, install]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # The oldest Rust that the manifest allows, so that a new lint breaks nothing.
      - run: |
          rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt
          rustup default 1.95
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.script }}
      - uses: ruby/setup-ruby@v1
        if: matrix.script == 'run'
        with:
          ruby-version: "4.0"
      - run: .ci/${{ matrix.script }}
