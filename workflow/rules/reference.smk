# Neither rule has an output, so each runs whenever it is asked for.


rule check:
    input:
        RESULTS,
    log:
        "results/logs/check.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=plan.options.resources.mem_mb,
        runtime=10,
    shell:
        "job check --log {log:q}"


rule bless:
    input:
        lambda wildcards: plan.refuse_changes() or RESULTS,
    log:
        "results/logs/bless.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=plan.options.resources.mem_mb,
        runtime=10,
    shell:
        "job bless --log {log:q}"
