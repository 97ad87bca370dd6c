#!/usr/bin/env bash
# Downloads the real macOS wheels and conda prefixes that the macOS tests examine. Run it through `./dev exec`.
# Needs micromamba. What is already there is kept.
set -euo pipefail
# shellcheck source=scripts/downloads.sh
source "$(dirname "$0")/downloads.sh"

# prefix NAME signed|stale PACKAGE...
prefix() {
    local folder=$cache/environments/$1 signatures=$2
    shift 2
    [[ -d $folder/conda-meta ]] && return
    if ! CONDA_OVERRIDE_OSX=14.0 micromamba create --quiet --yes --no-pyc --override-channels --channel conda-forge \
        --platform osx-arm64 --prefix "$folder" "$@"; then
        echo "could not create $folder" >&2
        failed=1
    elif [[ $signatures == signed ]]; then
        python3 "$(dirname "$0")/refresh_signatures.py" "$folder"
    fi
}

wheels case-a-broken macosx_12_0_arm64 3.9 torchrl==0.2.0 torch==2.1.0
wheels case-a-good macosx_12_0_arm64 3.9 torchrl==0.2.1 torch==2.1.0
wheels case-e macosx_12_0_arm64 3.10 array_record==0.2.0 tensorflow-datasets==4.9.0
wheels macos-current macosx_14_0_arm64 3.12 numpy scipy pandas pillow torch torchvision
prefix osx-arm64 signed python=3.11 numpy
prefix osx-arm64-stale stale python=3.10
exit $failed
