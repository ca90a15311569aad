# One rule for each experiment, because each saves different tables.
for experiment in plan.setups:

    rule:
        name:
            f"notebook_{experiment}"
        input:
            stamps.notebook[experiment],
            plan.data_files(experiment),
            plan.shards(experiment),
        output:
            expand(
                "results/tables/{{experiment}}/{table}.parquet",
                table=plan.setups[experiment].experiment.notebook.table_names,
            ),
            "results/notebooks/{experiment}.ipynb",
        log:
            "results/logs/notebook/{experiment}.log",
        wildcard_constraints:
            experiment=experiment,
        conda:
            ENVIRONMENT
        threads: plan.options.resources.threads
        resources:
            mem_mb=plan.options.resources.mem_mb,
            runtime=plan.options.resources.runtime,
        shell:
            "NUMBA_NUM_THREADS={threads} job notebook {wildcards.experiment:q} --log {log:q}"


rule shard:
    input:
        lambda wildcards: stamps.shard[wildcards.experiment],
        lambda wildcards: plan.data_files(wildcards.experiment),
    output:
        directory(f"results/shards/{{experiment}}/{{index}}-of-{plan.options.shards}"),
    log:
        "results/logs/shard/{experiment}-{index}.log",
    wildcard_constraints:
        experiment="|".join(plan.setups),
        index=r"\d+",
    conda:
        ENVIRONMENT
    threads: plan.options.resources.threads
    resources:
        mem_mb=plan.options.resources.mem_mb,
        runtime=plan.options.resources.runtime,
    shell:
        "NUMBA_NUM_THREADS={threads} job shard {wildcards.experiment:q} {wildcards.index:q} --log {log:q}"


rule robustness:
    input:
        lambda wildcards: stamps.robustness[wildcards.experiment],
        lambda wildcards: plan.data_files(wildcards.experiment),
    output:
        "results/robustness/{experiment}.parquet",
    log:
        "results/logs/robustness/{experiment}.log",
    wildcard_constraints:
        experiment="|".join(plan.robust) or "(?!)",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=plan.options.resources.runtime,
    shell:
        "NUMBA_NUM_THREADS={threads} job robustness {wildcards.experiment:q} --log {log:q}"
