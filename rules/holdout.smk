HOLDOUT = jobs("holdout")


rule holdout:
    """Fit and measure one model under the protocol of Barbieri et al. (2011)."""
    input:
        HOLDOUT.inputs,
        job=ancient(HOLDOUT.description),
    output:
        "work/holdout/{job}.npz",
        "work/holdout/{job}.json",
    log:
        "work/logs/holdout/{job}.log",
    group:
        HOLDOUT.group
    conda:
        jobs.environment
    threads: HOLDOUT.threads
    resources:
        mem_mb=HOLDOUT.mem_mb,
        runtime=HOLDOUT.runtime,
    params:
        step=jobs.step,
    message:
        "holdout {wildcards.job}"
    shell:
        "{params.step} {input.job:q} {threads} 2>{log:q}"
