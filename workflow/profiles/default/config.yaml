# Snakemake applies this profile to every run. It looks for it beside the Snakefile, which is why
# `profiles` there is a link to this folder's parent.
rerun-incomplete: true
# Jobs are many and alike, so the default integer-programming scheduler only costs time.
scheduler: greedy
