FETCH = jobs("fetch")


checkpoint fetch:
    """Download the data sets that are missing, on the submitting host."""
    input:
        FETCH.inputs,
        job=ancient(FETCH.description),
    output:
        "work/fetch/{job}.json",
    log:
        "work/logs/fetch/{job}.log",
    localrule: True
    conda:
        jobs.environment
    threads: FETCH.threads
    resources:
        mem_mb=FETCH.mem_mb,
        runtime=FETCH.runtime,
    params:
        step=jobs.step,
    message:
        "fetch {wildcards.job}"
    shell:
        "{params.step} {input.job:q} {threads} 2>{log:q}"


READ = jobs("read")


rule read:
    """Read one data set's files."""
    input:
        READ.inputs,
        job=ancient(READ.description),
    output:
        "work/read/{job}.npz",
        "work/read/{job}.json",
    log:
        "work/logs/read/{job}.log",
    conda:
        jobs.environment
    threads: READ.threads
    resources:
        mem_mb=READ.mem_mb,
        runtime=READ.runtime,
    params:
        step=jobs.step,
    message:
        "read {wildcards.job}"
    shell:
        "{params.step} {input.job:q} {threads} 2>{log:q}"


SPLIT = jobs("split")


rule split:
    """Draw the splits that all models share."""
    input:
        SPLIT.inputs,
        job=ancient(SPLIT.description),
    output:
        "work/split/{job}.npz",
        "work/split/{job}.json",
    log:
        "work/logs/split/{job}.log",
    conda:
        jobs.environment
    threads: SPLIT.threads
    resources:
        mem_mb=SPLIT.mem_mb,
        runtime=SPLIT.runtime,
    params:
        step=jobs.step,
    message:
        "split {wildcards.job}"
    shell:
        "{params.step} {input.job:q} {threads} 2>{log:q}"


SURVEY = jobs("survey")


checkpoint survey:
    """Once the data's size is known, the fits are planned."""
    input:
        SURVEY.inputs,
        job=ancient(SURVEY.description),
    output:
        "work/survey/{job}.json",
    log:
        "work/logs/survey/{job}.log",
    localrule: True
    conda:
        jobs.environment
    threads: SURVEY.threads
    resources:
        mem_mb=SURVEY.mem_mb,
        runtime=SURVEY.runtime,
    params:
        step=jobs.step,
    message:
        "survey {wildcards.job}"
    shell:
        "{params.step} {input.job:q} {threads} 2>{log:q}"
