"""What the workflow runs: notebooks, aggregation, figures, the report and the check."""
