# Untried: this workflow has never run. docs/installers.md says what has been tested instead.
name: Installers

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {system: windows, runner: ubuntu-24.04}
          - {system: linux, runner: ubuntu-24.04}
          - {system: macos, runner: macos-15}
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.11"}
      - uses: mamba-org/setup-micromamba@v2
      - run: python3 -m pip install uv
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y nsis makeself
      - run: python3 -m installers ${{ matrix.system }}
      - uses: actions/upload-artifact@v4
        with: {name: "${{ matrix.system }}", path: dist/*, compression-level: 0}

  install-and-caption:
    needs: build
    if: ${{ !cancelled() }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - {system: windows, runner: windows-2025}
          - {system: linux, runner: ubuntu-24.04}
          - {system: macos, runner: macos-15}
    runs-on: ${{ matrix.runner }}
    env:
      SAMPLE: resources/act_resources/samples/siren.ogg
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: {name: "${{ matrix.system }}", path: dist}
      - if: matrix.system == 'windows'
        run: |
          Start-Process -Wait (Get-Item dist/*.exe) /S
          & "$env:LOCALAPPDATA/Microsoft/WindowsApps/act-captioner.cmd" caption $env:SAMPLE --output caption.csv
      - if: matrix.system == 'linux'
        run: |
          sh dist/*.run --accept
          ~/.local/bin/act-captioner caption "$SAMPLE" --output caption.csv
      - if: matrix.system == 'macos'
        run: |
          echo Y | PAGER=true hdiutil attach dist/*.dmg -mountpoint volume
          cp -R "volume/ACT Captioner.app" /Applications
          "/Applications/ACT Captioner.app/Contents/MacOS/act-captioner" caption "$SAMPLE" --output caption.csv
      - run: grep -Eiq ',[^,/]*siren[ ,]' caption.csv
        shell: bash
