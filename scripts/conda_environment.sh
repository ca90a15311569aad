#!/bin/bash
# Create the environment of environment.yml, whose Python is not that of `make`, and run `check`.
# Usage: scripts/conda_environment.sh [SNAKEMAKE OPTION ...]     Needs micromamba.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

micromamba create --yes --quiet --prefix "$scratch/environment" --file "$checkout/environment.yml"
"$scratch/environment/bin/python" --version
"$scratch/environment/bin/snakemake" check --snakefile "$checkout/Snakefile" \
    --directory "$scratch/run" --cores 4 --quiet all "$@"
