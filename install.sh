#!/bin/sh
# Install Hitherto for this user. The options are those of `hitherto install`; try --help.
set -eu
source=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)

# An installed copy can check or remove itself, with no network.
launcher=${HITHERTO_HOME:-$HOME/.hitherto}/bin/hitherto
case " $* " in
*" --status "* | *" --uninstall "*)
    if "$launcher" --version >/dev/null 2>&1; then exec "$launcher" install "$@"; fi
    ;;
esac

. "$source/scripts/find-python"
work=$(mktemp -d "${TMPDIR:-/tmp}/hitherto.XXXXXX")
trap 'rm -rf "$work"' EXIT
trap 'exit 130' HUP INT TERM

# Build from a clean copy: a leftover build/ would put deleted modules back into the package.
mkdir "$work/source"
for part in pyproject.toml README.md LICENSE hitherto installer hooks agents templates; do
    cp -RP "$source/$part" "$work/source/"
done

echo "Fetching Hitherto's libraries..." >&2
make_venv "$work/venv"
if ! "$work/venv/bin/python" -I -m pip install --no-cache-dir "$work/source" \
    </dev/null >"$work/log" 2>&1; then
    tail -n 15 "$work/log" >&2
    echo "pip could not fetch the libraries. Check your connection and run this again." >&2
    exit 1
fi
"$work/venv/bin/python" -I -m hitherto install "$@"
