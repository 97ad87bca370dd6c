#!/usr/bin/env bash
# Unpacks Debian 12's Python and NumPy for other CPUs, each with the QEMU that runs it, for the tests of --sysroot.
# Needs a Debian system's apt. What is already there is kept.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd -P)
# shellcheck source=scripts/toolchain.sh
source "$root/scripts/toolchain.sh"
roots=$cache/roots

unpack_qemu() (
    enter_private_apt bookworm
    "${apt[@]}" download qemu-user-static
    dpkg -x ./*.deb root
    mkdir -p "$roots/qemu"
    mv root/usr/bin/qemu-{aarch64,i386,s390x}-static "$roots/qemu"
)

# unpack_root DEBIAN_CPU QEMU_CPU. No package's scripts run, so the root has no alternatives and no loader cache.
unpack_root() (
    enter_private_apt bookworm -o "APT::Architecture=$1" -o "APT::Architectures=$1" -o Dir::State::status=/dev/null
    "${apt[@]}" install --yes --download-only --no-install-recommends python3-numpy libc-bin
    for package in cache/archives/*.deb; do dpkg -x "$package" root; done
    cp "$roots/qemu/qemu-$2-static" root/qemu
    mv root "$roots/$1"
)

[[ -d $roots/qemu ]] || unpack_qemu
for cpus in arm64:aarch64 i386:i386 s390x:s390x; do
    [[ -d $roots/${cpus%:*} ]] || unpack_root "${cpus%:*}" "${cpus#*:}"
done
