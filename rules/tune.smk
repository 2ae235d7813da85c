rule tune:
    """Search every model's settings on validation data."""
    input:
        jobs.target("tuned"),


SEARCH = jobs("tune")


rule search:
    """Search one model's settings for one task."""
    input:
        SEARCH.inputs,
        job=ancient(SEARCH.description),
    output:
        "work/tune/{job}.json",
    log:
        "work/logs/tune/{job}.log",
    conda:
        jobs.environment
    threads: SEARCH.threads
    resources:
        mem_mb=SEARCH.mem_mb,
        runtime=SEARCH.runtime,
    params:
        step=jobs.step,
    message:
        "search {wildcards.job}"
    shell:
        "{params.step} {input.job:q} {threads} 2>{log:q}"


TUNED = jobs("report", "tuned")


rule tuned:
    """Write reports/tuned.yaml and reports/tuning.csv."""
    input:
        TUNED.inputs,
        job=TUNED.description,
    output:
        "work/report/tuned.json",
    log:
        "work/logs/report/tuned.log",
    localrule: True
    conda:
        jobs.environment
    threads: TUNED.threads
    resources:
        mem_mb=TUNED.mem_mb,
        runtime=TUNED.runtime,
    params:
        step=jobs.step,
    message:
        "tuned"
    shell:
        "{params.step} {input.job:q} {threads} 2>{log:q}"
