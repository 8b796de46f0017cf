#!/bin/sh
# Runs the tests that need no git on Windows Python, under Wine: tests/on_wine.sh FOLDER [PYTEST ARGUMENTS]
# FOLDER keeps the Windows Python between runs. Needs wine (64-bit), micromamba and pip.
set -eu
mkdir -p "$1"
python=$(cd "$1" && pwd)/python
shift
cd "$(dirname "$0")/.."
# Python 3.12 and later crash in Wine's WMI.
[ -d "$python" ] || micromamba create --yes --quiet --prefix "$python" --platform win-64 --channel conda-forge python=3.11
python3 -m pip install --quiet --upgrade --platform win_amd64 --python-version 3.11 --only-binary :all: \
    --target "$python/Lib/site-packages" . colorama hypothesis pytest pytest-xdist
export WINEDEBUG=-all WINEPREFIX="$python.wine"
# Under Wine, Python needs pipes as its standard streams.
{ : | wine "$python/python.exe" -m pytest -p no:cacheprovider "$@" 2>&1 && echo 0 > "$python.status" || echo 1 > "$python.status"; } | cat
exit "$(cat "$python.status")"
