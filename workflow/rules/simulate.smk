# One rule for each experiment, because each saves different tables.
for experiment in plan.setups:

    rule:
        name:
            f"notebook_{experiment}"
        input:
            plan.inputs(experiment),
            plan.shards(experiment),
        output:
            plan.tables[experiment],
            f"results/notebooks/{experiment}.ipynb",
        log:
            f"results/logs/notebook/{experiment}.log",
        conda:
            ENVIRONMENT
        threads: plan.options.resources.threads
        resources:
            mem_mb=plan.options.resources.mem_mb,
            runtime=plan.options.resources.runtime,
        params:
            experiment=experiment,
            hash=lambda wildcards, name=experiment: plan.notebook_hash(name),
        shell:
            "NUMBA_NUM_THREADS={threads} job notebook {params.experiment:q} --log {log:q}"


rule shard:
    input:
        lambda wildcards: plan.inputs(wildcards.experiment),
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
    params:
        hash=lambda wildcards: plan.shard_hash(wildcards.experiment),
    shell:
        "NUMBA_NUM_THREADS={threads} job shard {wildcards.experiment:q} {wildcards.index:q} --log {log:q}"


rule robustness:
    input:
        lambda wildcards: plan.inputs(wildcards.experiment),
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
    params:
        hash=lambda wildcards: plan.robustness_hash(wildcards.experiment),
    shell:
        "NUMBA_NUM_THREADS={threads} job robustness {wildcards.experiment:q} --log {log:q}"
