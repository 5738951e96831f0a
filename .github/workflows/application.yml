name: Application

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
          - { system: ubuntu-24.04, name: linux, programs: dist/msnn-gui }
          - { system: windows-latest, name: windows, programs: dist/msnn-gui }
          - { system: macos-15, name: macos-apple-silicon, programs: dist/msnn-gui.app/Contents/MacOS }
          - { system: macos-15-intel, name: macos-intel, programs: dist/msnn-gui.app/Contents/MacOS }
    runs-on: ${{ matrix.system }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Install the libraries that Qt needs, so that they are packed too
        if: runner.os == 'Linux'
        run: python -c "import start; start.install_system_packages()"
      - run: python -m pip install --prefer-binary . pyinstaller
      - run: pyinstaller --noconfirm packaging/msnn-gui.spec
      - name: Try it
        run: python packaging/check.py ${{ matrix.programs }}
      - name: Pack it, keeping permissions and links
        run: |
          case "$RUNNER_OS" in
            Linux) tar -C dist -czf msnn-gui-linux.tar.gz msnn-gui ;;
            macOS) ditto -c -k --keepParent dist/msnn-gui.app msnn-gui-${{ matrix.name }}.zip ;;
            Windows) python -m zipfile -c msnn-gui-windows.zip dist/msnn-gui ;;
          esac
      - uses: actions/upload-artifact@v4
        with:
          name: msnn-gui-${{ matrix.name }}
          path: msnn-gui-${{ matrix.name }}.*
          compression-level: 0
