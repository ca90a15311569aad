# Everything under results/ follows from this file. To change a value, put it in a file of your
# own and pass that with --configfile; docs/configuration.md describes every key.

seed: 0              # each experiment's seed derives from this one and the experiment's name
shards: 1            # jobs that each large ensemble is split into; the results do not depend on it
experiments: all     # or a list of names, to run only those
experiment_dirs: []  # folders that each hold an experiment of your own
resources:           # of a notebook's job
  threads: 1
  mem_mb: 1000
  runtime: 15        # minutes; a cell that takes longer is stopped
