rates.measured: &fitted_rate
  atol: 2.0e-6
  reason: fitted to a path that an adaptive solver follows to a relative 1e-8 a step
metrics.rate_error: *fitted_rate
