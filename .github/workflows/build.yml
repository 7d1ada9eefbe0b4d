name: Test and build

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The executable runs on systems at least as new as the one that built it.
          - { os: ubuntu-22.04, python: .venv/bin/python, program: logitgui }
          - { os: windows-latest, python: .venv/Scripts/python, program: logitgui-cli.exe }
          - { os: macos-latest, python: .venv/bin/python, program: logitgui }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - name: Keep line endings as they are committed
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - name: Install the programs that the checks call
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends r-base-core r-cran-ordinal r-cran-sandwich r-cran-survey r-cran-survival r-cran-lme4 r-cran-mice poppler-utils libreoffice-calc xvfb xdotool
      - name: Test
        run: python tools/test.py -q
      - name: Build
        run: python tools/build.py
      - name: Try the executable
        run: ${{ matrix.python }} tools/smoke.py dist/logitgui/${{ matrix.program }}
      - uses: actions/upload-artifact@v5
        with:
          name: logitgui-${{ runner.os }}
          path: dist/logitgui-*
          if-no-files-found: error
