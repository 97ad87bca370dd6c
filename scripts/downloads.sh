# shellcheck shell=bash
# Sourced by the scripts that fetch real packages into the cache.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
# shellcheck source=scripts/toolchain.sh
source "$root/scripts/toolchain.sh"
set_up

# fetch NAME COMMAND...: unless the cache has NAME already, runs the command, which must make $folder.
# A conda prefix cannot be renamed once it is made, so a file beside the folder marks it as unfinished. A run that is
# killed leaves the mark, and the next one starts that folder again. A failure ends the script.
fetch() {
    folder=$cache/$1
    mkdir -p "${folder%/*}"
    (
        flock 9
        [[ -d $folder && ! -e $folder.partial ]] && exit
        say "fetching $folder"
        trap '[[ ! -e $folder.partial ]] || { rm -rf "$folder"; die "could not fetch $folder"; }' EXIT
        touch "$folder.partial"
        rm -rf "$folder"
        "${@:2}" >&2
        rm "$folder.partial"
    ) 9>"$cache/downloads.lock"
}

# from_conda create|install ARGUMENT...
from_conda() {
    "$(conda_tool)" "$1" --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "${@:2}"
}

download_wheels() {
    with_toolchain python -m pip download --quiet --disable-pip-version-check --no-deps --only-binary=:all: \
        --dest "$folder" --platform "$1" --python-version "$2" "${@:3}"
}

# wheels NAME PLATFORM PYTHON REQUIREMENT...
wheels() {
    fetch "wheels/$1" download_wheels "${@:2}"
}
