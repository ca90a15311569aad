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
        JOB + "check"


def unchanged_results(wildcards):
    plan.refuse_changes()
    return RESULTS


rule bless:
    input:
        unchanged_results,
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
        JOB + "bless"
