"""One folder per experiment: its parameters, claims, figures and report section."""
