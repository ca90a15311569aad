# 100 times the runs in every random ensemble: snakemake --configfile config/large.yaml
# The results then differ from the reference, so `check` fails and `bless` refuses.

shards: 16
resources:
  runtime: 60

adam_regression: {runs: 20000}
adam_weak_limit: {runs: 40000}
adam_long_run: {runs: 100000}
adam_fluctuations: {runs: 40000}
