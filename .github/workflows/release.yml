# A tag such as v0.1.0 makes a draft release, with the executable and the gem.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

jobs:
  checks:
    uses: ./.github/workflows/ci.yml

  build:
    runs-on: ubuntu-24.04
    # Its C library is older than the runner's, so the executable runs on more systems.
    container: rust:1.95-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: cargo build --release --locked
      - name: The tag is the version
        run: test "$(target/release/vernacular -e 'print "v", RUBY_ENGINE_VERSION')" = "$GITHUB_REF_NAME"
      - run: .ci/smoke target/release/vernacular
      - name: Pack
        run: |
          name=vernacular-$GITHUB_REF_NAME-x86_64-unknown-linux-gnu
          mkdir "$name"
          cp -R target/release/vernacular CHANGELOG.md LICENSE README.md docs examples "$name"
          tar -czf "$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v7
        with:
          name: executable
          path: "*.tar.gz"
          if-no-files-found: error

  draft:
    needs: [checks, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ruby/setup-ruby@v1
        with:
          ruby-version: "4.0"
      - uses: actions/download-artifact@v8
        with:
          name: executable
          path: dist
      - name: Add the gem, checksums and notes
        run: |
          version=${GITHUB_REF_NAME#v}
          gem build -C gem vernacular.gemspec
          mv "gem/vernacular-$version.gem" dist
          (cd dist && sha256sum vernacular-* > SHA256SUMS)
          awk -v version="$version" '/^## / { wanted = $2 == version; next } wanted' CHANGELOG.md > notes.md
          test -s notes.md
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes-file notes.md dist/*
        env:
          GH_TOKEN: ${{ github.token }}
