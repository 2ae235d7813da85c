rule export_splits:
    """Write every split as CSV, for a model in any language."""
    input:
        jobs.target("export-splits"),


rule export_results:
    """Write the per-user measurements and top lists as CSV."""
    input:
        jobs.target("export-results"),


EXPORT = jobs("report", "export-{name}")


rule export:
    """Write one kind of export."""
    input:
        EXPORT.inputs,
        job=EXPORT.description,
    output:
        "work/report/export-{name}.json",
    log:
        "work/logs/report/export-{name}.log",
    conda:
        jobs.environment
    threads: EXPORT.threads
    resources:
        mem_mb=EXPORT.mem_mb,
        runtime=EXPORT.runtime,
    params:
        step=jobs.step,
    message:
        "export {wildcards.name}"
    shell:
        "{params.step} {input.job:q} {threads} 2>{log:q}"
