# Builds the program and the wheel for each system. A tag also drafts a release with them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  # One compiler for all, or the program and the wheel would not share a cache.
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu, since a program needs the C library that it was built with.
          - { name: linux-x86_64, runner: ubuntu-22.04 }
          - { name: linux-aarch64, runner: ubuntu-22.04-arm }
          - { name: windows-x86_64, runner: windows-2022 }
          - { name: macos-aarch64, runner: macos-15 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal

      - name: Build the program
        env:
          NAME: spinney-${{ matrix.name }}
        run: |
          cargo install --locked --path . --features s3 --no-track --root stage
          cp README.md LICENSE-APACHE LICENSE-MIT stage/bin
          mv stage/bin "$NAME"
          mkdir dist
          format=$([ "$RUNNER_OS" = Windows ] && echo zip || echo gztar)
          python -c "import shutil, sys; shutil.make_archive(*sys.argv[1:])" "dist/$NAME" "$format" . "$NAME"
          (cd docs/sample && "../../$NAME/spinney" build -o "$RUNNER_TEMP/by-program")

      - name: Build the wheel
        run: |
          python -m pip install 'maturin>=1.9,<2'
          maturin build --release --locked --manifest-path crates/spinney-py/Cargo.toml --out dist
          python -m pip install dist/*.whl
          (cd docs/sample && python -m spinney build -o "$RUNNER_TEMP/by-wheel")

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --notes "See CHANGELOG.md."
