#!/usr/bin/env bash
# Unpacks Debian 12's Python and NumPy for other CPUs, each with the QEMU that runs it, for the tests of --sysroot.
# Needs a Debian system's apt.
set -euo pipefail
# shellcheck source=scripts/downloads.sh
source "$(dirname "$0")/downloads.sh"

unpack_qemu() (
    enter_private_apt bookworm
    "${apt[@]}" download qemu-user-static
    dpkg -x ./*.deb root
    mkdir "$folder"
    mv root/usr/bin/qemu-{aarch64,i386,s390x}-static "$folder"
)

# unpack_root DEBIAN_CPU QEMU_CPU. No package's scripts run, so the root has no alternatives and no loader cache.
unpack_root() (
    enter_private_apt bookworm -o "APT::Architecture=$1" -o "APT::Architectures=$1" -o Dir::State::status=/dev/null
    "${apt[@]}" install --yes --download-only --no-install-recommends python3-numpy libc-bin
    for package in cache/archives/*.deb; do dpkg -x "$package" root; done
    cp "$cache/roots/qemu/qemu-$2-static" root/qemu
    mv root "$folder"
)

fetch roots/qemu unpack_qemu
fetch roots/arm64 unpack_root arm64 aarch64
fetch roots/i386 unpack_root i386 i386
fetch roots/s390x unpack_root s390x s390x
