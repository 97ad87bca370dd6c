#!/usr/bin/env bash
# Downloads the real macOS wheels and conda prefixes that the macOS tests examine. Needs micromamba.
set -euo pipefail
# shellcheck source=scripts/downloads.sh
source "$(dirname "$0")/downloads.sh"

# conda writes the prefix's path into some binaries, and on Linux it does not sign them again.
stale_prefix() {
    CONDA_OVERRIDE_OSX=14.0 from_conda create --platform osx-arm64 --no-pyc "$@"
}

signed_prefix() {
    stale_prefix "$@"
    with_toolchain python "$root/scripts/refresh_signatures.py" "$folder"
}

wheels case-a-broken macosx_12_0_arm64 3.9 torchrl==0.2.0 torch==2.1.0
wheels case-a-good macosx_12_0_arm64 3.9 torchrl==0.2.1 torch==2.1.0
wheels case-e macosx_12_0_arm64 3.10 array_record==0.2.0 tensorflow-datasets==4.9.0
wheels macos-current macosx_14_0_arm64 3.12 numpy scipy pandas pillow torch torchvision
fetch environments/osx-arm64 signed_prefix python=3.11 numpy
fetch environments/osx-arm64-stale stale_prefix python=3.10
