#!/usr/bin/env bash
# Downloads the real wheels and the Windows prefix that the wheel and Windows tests examine.
# Needs pip and micromamba. What is already there is kept.
set -euo pipefail
cache=${LDSCOPE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ldscope}
failed=0

# wheels NAME PLATFORM[,PLATFORM] REQUIREMENT...
wheels() {
    local folder=$cache/wheels/$1 platforms
    IFS=, read -ra platforms <<<"$2"
    shift 2
    [[ -d $folder ]] && return
    if python3 -m pip download --quiet --disable-pip-version-check --no-deps --only-binary=:all: \
        --python-version 3.11 "${platforms[@]/#/--platform=}" --dest "$folder.part" "$@"; then
        mv "$folder.part" "$folder"
    else
        failed=1
    fi
}

# prefix NAME PLATFORM PACKAGE...
prefix() {
    local folder=$cache/environments/$1 platform=$2
    shift 2
    [[ -d $folder ]] && return
    micromamba create --quiet --yes --override-channels --channel conda-forge --platform "$platform" \
        --prefix "$folder" "$@" || failed=1
}

linux=manylinux2014_x86_64
prefix win-64 win-64 python=3.10 numpy
wheels windows-current win_amd64 numpy scipy pandas pillow torch torchvision
wheels windows-torch-2.4.0 win_amd64 torch==2.4.0
wheels windows-torch-2.4.1 win_amd64 torch==2.4.1
wheels pyqt-broken manylinux_2_28_x86_64 PyQt6==6.6.0 PyQt6-Qt6==6.6.1
wheels pyqt-good manylinux_2_28_x86_64 PyQt6==6.6.1 PyQt6-Qt6==6.6.1
wheels ctranslate2-4.5.0 $linux ctranslate2==4.5.0
wheels ctranslate2-4.6.0 $linux ctranslate2==4.6.0
wheels cryptography-2.28 manylinux_2_28_x86_64 cryptography==38.0.0
wheels cryptography-2.17 $linux cryptography==38.0.0
wheels opencv-numpy-broken $linux opencv-python==4.10.0.82 numpy==2.0.0
wheels opencv-numpy-good $linux opencv-python==4.10.0.84 numpy==2.0.0
exit $failed
