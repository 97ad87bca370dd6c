# shellcheck shell=bash
# What the scripts that fetch real test data share. They end with `exit "$failed"`.
cache=${LDSCOPE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ldscope}
failed=0

# wheels NAME PLATFORM PYTHON REQUIREMENT...
wheels() {
    local folder=$cache/wheels/$1 platform=$2 python=$3
    shift 3
    [[ -d $folder ]] && return
    if python3 -m pip download --quiet --disable-pip-version-check --no-deps --only-binary=:all: \
        --python-version "$python" --platform "$platform" --dest "$folder.part" "$@"; then
        mv "$folder.part" "$folder"
    else
        # shellcheck disable=SC2034
        failed=1
    fi
}
