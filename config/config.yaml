# Everything under results/ follows from this file. To change a value, put it in a file of your
# own and pass that with --configfile; docs/configuration.md describes every key.

seed: 0              # each experiment's seed derives from this one and the experiment's name
shards: 1            # jobs that each large ensemble is split into; the results do not depend on it
robustness: true     # false skips the reruns over assumed parameters
experiments: all     # or a list of names, to run only those
experiment_dirs: []  # folders that each hold an experiment of your own
resources:           # of a notebook's job
  threads: 1
  mem_mb: 1000
  runtime: 15        # minutes; a cell that takes longer is stopped

ht_gains:
  a: 1
  b: 7
  optimum: [[0, 0], [50, 5]]
  steps: 100
  largest_gamma: 10
  corollary_end: 1.5
  curves: 10
  x0: 5
  nagd_offset: 2
  probe_delay: 5
  gamma_spacing: 0.01
  origins:
    printed: [a, b, optimum, steps, largest_gamma, corollary_end]
    fitted: []
    assumed: [curves, x0, nagd_offset, probe_delay, gamma_spacing]
  robustness:
    settings: 32
    vary:
      x0: {uniform: [-8, 8]}
      nagd_offset: {uniform: [2, 10]}
      probe_delay: {choice: [2, 3, 4, 5, 6, 7, 8, 9]}
    smaller: {gamma_spacing: 0.05}

ht_smoothness:
  a: 1
  b_before: 7
  b_after: 14
  switch: 50
  steps: 100
  nudge: 1.0e-3
  x0: 5
  gamma: 1.5
  nagd_offset: 2
  tail: 20
  origins:
    printed: [a, b_before, b_after, switch, steps]
    fitted: []
    assumed: [nudge, x0, gamma, nagd_offset, tail]
  robustness:
    settings: 32
    vary:
      nudge: {log_uniform: [1.0e-8, 0.1]}
      x0: {uniform: [-8, 8]}
      gamma: {uniform: [1, 1.5]}
      nagd_offset: {uniform: [2, 10]}
    smaller: {}

ht_regret:
  a: 1
  b: 7
  optimum: [[0, 0], [50, 5], [150, -4], [300, 0]]
  steps: 400
  x0: 5
  gamma: 1.5
  adagrad_step: 1
  adam_step: 1
  beta1: 0.9
  beta2: 0.999
  eps: 1.0e-8
  radius: 0.1
  tuning_decades: 2
  tuning_density: 10
  origins:
    printed: [a, b, optimum, steps]
    fitted: []
    assumed: [x0, gamma, adagrad_step, adam_step, beta1, beta2, eps, radius, tuning_decades,
              tuning_density]
  robustness:
    settings: 32
    vary:
      x0: {uniform: [-8, 8]}
      gamma: {uniform: [1, 1.5]}
      adagrad_step: {log_uniform: [0.3, 3]}
      adam_step: {log_uniform: [0.3, 3]}
      beta1: {uniform: [0.5, 0.95]}
      radius: {log_uniform: [0.05, 0.5]}
    smaller: {tuning_density: 2}

ht_orthogonal:
  regressor_before: [1, 0]
  regressor_after: [0, 1]
  minimizer: [1, 1]
  switches: [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000]
  settling: 400
  x0: 0
  gamma: 1.5
  nagd_offset: 2
  adaptive_step: 1
  origins:
    printed: [regressor_before, regressor_after, minimizer]
    fitted: []
    assumed: [switches, settling, x0, gamma, nagd_offset, adaptive_step]
  robustness:
    settings: 32
    vary:
      x0: {uniform: [-5, 5]}
      gamma: {uniform: [1, 1.5]}
      nagd_offset: {uniform: [2, 10]}
      adaptive_step: {log_uniform: [0.3, 3]}
    smaller: {switches: [1, 10, 100, 1000]}

ht_lyapunov:
  dimensions: [1, 3, 12]
  batches: 8
  batch_size: 50
  steps: 100
  start_spread: 2
  sharpest: 4
  slack: 3
  probe_dimension: 3
  jumps: 3
  dwell: 200
  mild_mu: 1.2
  gross_mu: 2.5
  mild_normalizer: 0.9
  gross_normalizer: 0.4
  gross_gamma: 1.55
  omega: 0.3
  origins:
    printed: []
    fitted: []
    assumed: [dimensions, batches, batch_size, steps, start_spread, sharpest, slack,
              probe_dimension, jumps, dwell, mild_mu, gross_mu, mild_normalizer, gross_normalizer,
              gross_gamma, omega]
  robustness:
    settings: 32
    vary:
      start_spread: {log_uniform: [0.1, 5]}
      sharpest: {log_uniform: [0.5, 7]}
      slack: {uniform: [1, 5]}
      jumps: {choice: [1, 2, 3, 4, 5]}
    smaller: {batches: 1, batch_size: 20}
