GIVEN_N = jobs("given_n")


rule given_n:
    """Measure one model under the protocol of Jin et al. (2003)."""
    input:
        GIVEN_N.inputs,
        job=ancient(GIVEN_N.description),
    output:
        "work/given_n/{job}.npz",
        "work/given_n/{job}.json",
    log:
        "work/logs/given_n/{job}.log",
    group:
        GIVEN_N.group
    conda:
        jobs.environment
    threads: GIVEN_N.threads
    resources:
        mem_mb=GIVEN_N.mem_mb,
        runtime=GIVEN_N.runtime,
    params:
        step=jobs.step,
    message:
        "given_n {wildcards.job}"
    shell:
        "{params.step} {input.job:q} {threads} 2>{log:q}"
