#!/usr/bin/env bash
# Downloads the real wheels and the Windows prefix that the wheel and Windows tests examine.
set -euo pipefail
# shellcheck source=scripts/downloads.sh
source "$(dirname "$0")/downloads.sh"

fetch environments/win-64 from_conda create --platform win-64 python=3.10 numpy

linux=manylinux2014_x86_64
wheels windows-current win_amd64 3.11 numpy scipy pandas pillow torch torchvision
wheels windows-torch-2.4.0 win_amd64 3.11 torch==2.4.0
wheels windows-torch-2.4.1 win_amd64 3.11 torch==2.4.1
wheels windows-pywin32 win_amd64 3.12 pywin32
wheels aarch64-current manylinux_2_28_aarch64 3.12 numpy scipy pillow
wheels pyqt-broken manylinux_2_28_x86_64 3.11 PyQt6==6.6.0 PyQt6-Qt6==6.6.1
wheels pyqt-good manylinux_2_28_x86_64 3.11 PyQt6==6.6.1 PyQt6-Qt6==6.6.1
wheels ctranslate2-4.5.0 $linux 3.11 ctranslate2==4.5.0
wheels ctranslate2-4.6.0 $linux 3.11 ctranslate2==4.6.0
wheels cryptography-2.28 manylinux_2_28_x86_64 3.11 cryptography==38.0.0
wheels cryptography-2.17 $linux 3.11 cryptography==38.0.0
wheels opencv-gl $linux 3.8 opencv-python==4.3.0.38
wheels opencv-headless $linux 3.8 opencv-python-headless==4.3.0.38
wheels opencv-numpy-broken $linux 3.11 opencv-python==4.10.0.82 numpy==2.0.0
wheels opencv-numpy-good $linux 3.11 opencv-python==4.10.0.84 numpy==2.0.0
