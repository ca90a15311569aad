FIGURES = expand(
    "results/figures/{figure}.{format}", figure=plan.figures, format=["png", "pdf"]
)
NOTEBOOKS = expand("results/notebooks/{experiment}.ipynb", experiment=plan.setups)
EVIDENCE = expand("results/robustness/{experiment}.parquet", experiment=plan.robust)
SUMMARIES = expand(
    "results/{table}.parquet", table=["claims", "metrics", "parameters", "experiments"]
)
REPORT = ["results/report.html", "results/report.md", "results/provenance.json"]

# Snakemake remakes a deleted file only if a target names it.
RESULTS = plan.all_tables + NOTEBOOKS + EVIDENCE + SUMMARIES + FIGURES + REPORT


rule figure:
    input:
        lambda wildcards: stamps.figure[wildcards.figure],
        lambda wildcards: plan.tables[plan.figures[wildcards.figure]],
    output:
        multiext("results/figures/{figure}", ".png", ".pdf"),
    log:
        "results/logs/figure/{figure}.log",
    wildcard_constraints:
        figure="|".join(plan.figures) or "(?!)",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=plan.options.resources.mem_mb,
        runtime=10,
    shell:
        "job figure {wildcards.figure:q} --log {log:q}"


rule aggregate:
    input:
        stamps.aggregate,
        plan.all_tables,
        EVIDENCE,
    output:
        SUMMARIES,
    log:
        "results/logs/aggregate.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=plan.options.resources.mem_mb,
        runtime=10,
    shell:
        "job aggregate --log {log:q}"


rule write_report:
    input:
        stamps.report,
        plan.all_tables,
        SUMMARIES,
        FIGURES,
    output:
        REPORT,
    log:
        "results/logs/report.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=plan.options.resources.mem_mb,
        runtime=10,
    shell:
        "job report --log {log:q}"
