#!/bin/sh
# Build .venv in the current folder, or bring it up to date. PYTHON overrides the interpreter.
set -eu

wanted=$(cat .python-version)
venv=.venv/bin/python

say() { printf '%s\n' "$*" >&2; }
fail() { say "error: $*"; exit 1; }

# Print an interpreter's version, or fail if it is too old or does not start.
version_of() {
    "$1" -c "import sys
version = sys.version_info[:2]
if version < (${wanted%.*}, ${wanted#*.}): sys.exit(1)
print('%d.%d' % version)" 2>/dev/null
}

# Print the path of the first program of this name that works. Looking from / helps pyenv, whose
# shims fail here unless it has the version in .python-version.
find_on_path() (
    IFS=:
    set -f
    for folder in $PATH; do
        for place in "$PWD" /; do
            path=$(cd "$place" && executable "$folder/$1" 2>/dev/null) || continue
            if version_of "$path" >/dev/null; then
                printf '%s\n' "$path"
                return
            fi
        done
    done
    return 1
)

# The interpreter behind a shim or an active environment, which may be the one to be replaced.
real='import sys; print(sys._base_executable)'
executable() { "$1" -c "$real"; }

from_uv() {
    command -v uv >/dev/null && uv run --no-project --python "$wanted" python -c "$real"
}

has_compiler() {
    compiler=${CC:-$($venv -c 'import sysconfig; print(sysconfig.get_config_var("CC"))')}
    "${compiler%% *}" --version >/dev/null 2>&1
}

present=$(version_of $venv) || present=
if [ -n "${PYTHON:-}" ]; then
    version=$(version_of "$PYTHON") || fail "PYTHON=$PYTHON is not a working Python $wanted or newer"
    python=$(executable "$PYTHON")
elif [ "$present" = "$wanted" ] || [ -f ".venv/installed-$present" ]; then
    # A newer version that was installed here stays, since it took minutes to compile.
    version=$present
else
    python=$(find_on_path "python$wanted" || from_uv || find_on_path python3) ||
        fail "found no Python $wanted or newer. Install it or uv, or add PYTHON=/path/to/python"
    version=$(version_of "$python")
fi

if [ "$version" != "$present" ]; then
    if [ -e .venv ]; then
        say "Rebuilding .venv with Python $version."
    fi
    rm -rf .venv
    "$python" -m venv .venv
fi

stamp=.venv/installed-$version
# The folder counts too: the editable install and the scripts hold its path.
contents=$({ pwd -P; cat requirements.txt pyproject.toml; } | cksum)
if [ -f "$stamp" ] && [ "$(cat "$stamp")" = "$contents" ]; then
    exit 0
fi

say "Installing the pinned libraries in .venv, with Python $version."
if [ "$version" != "$wanted" ]; then
    say "scikit-image has no wheel for Python $version, so it will be compiled, which needs a C++" \
        "compiler and takes about ten minutes. Python $wanted or uv avoids that."
fi
$venv -m pip --version >/dev/null 2>&1 || $venv -m ensurepip >/dev/null
# Without a compiler, pip may still have a wheel that was built earlier.
has_compiler || $venv -m pip install --constraint requirements.txt immutables >/dev/null 2>&1 ||
    fail "found no C compiler, which Snakemake's library immutables needs. Install one" \
        "(apt install build-essential, or xcode-select --install), or use environment.yml"
$venv -m pip install --quiet --requirement requirements.txt --editable .
printf '%s\n' "$contents" >"$stamp"
