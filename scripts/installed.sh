#!/bin/bash
# Install into a new environment outside the checkout, then replicate and check from there.
# Usage: scripts/installed.sh wheel|git [OPTION OF optdyn replicate ...]
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
environment="$scratch/an environment"

"${PYTHON:-python3}" -m venv "$environment"
pip=("$environment/bin/python" -m pip --quiet --disable-pip-version-check)
case "${1:-}" in
    wheel)
        "${pip[@]}" wheel --no-deps --wheel-dir "$scratch" "$checkout"
        source=$(echo "$scratch"/optdyn-*.whl) ;;
    git) source="git+file://$checkout" ;;
    *) echo "Usage: $0 wheel|git [OPTION ...]" >&2; exit 2 ;;
esac
shift
"${pip[@]}" install --constraint "$checkout/requirements.lock" "$source"

# Root can write to a read-only folder, so also show that nothing in it changed.
chmod -R a-w "$environment"
touch "$scratch/installed"
cd "$scratch"
"$environment/bin/optdyn" replicate run --check "$@"
test -s run/results/report.html
if find "$environment" -type f -newer installed -not -name '*.pyc' | grep .; then
    echo "The run wrote these files into the installation." >&2
    exit 1
fi
