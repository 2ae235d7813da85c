REPORT = jobs("report", "report")


rule report:
    """Write the page, the results, and every figure and table."""
    input:
        REPORT.inputs,
        job=REPORT.description,
    output:
        report("reports/report.html", category="Report"),
        report("reports/results.csv", category="Report"),
        "work/report/report.json",
    log:
        "work/logs/report/report.log",
    conda:
        jobs.environment
    threads: REPORT.threads
    resources:
        mem_mb=REPORT.mem_mb,
        runtime=REPORT.runtime,
    params:
        step=jobs.step,
    message:
        "report"
    shell:
        "{params.step} {input.job:q} {threads} 2>{log:q}"


FIGURE = jobs("report", "figures-{name}")


rule figure:
    """One figure, from only the jobs that it needs."""
    input:
        FIGURE.inputs,
        job=FIGURE.description,
    output:
        multiext("reports/figures/{name}", ".pdf", ".svg"),
        "work/report/figures-{name}.json",
    log:
        "work/logs/report/figures-{name}.log",
    conda:
        jobs.environment
    threads: FIGURE.threads
    resources:
        mem_mb=FIGURE.mem_mb,
        runtime=FIGURE.runtime,
    params:
        step=jobs.step,
    message:
        "figure {wildcards.name}"
    shell:
        "{params.step} {input.job:q} {threads} 2>{log:q}"


TABLE = jobs("report", "tables-{name}")


rule table:
    """One table, from only the jobs that it needs."""
    input:
        TABLE.inputs,
        job=TABLE.description,
    output:
        multiext("reports/tables/{name}", ".tex", ".csv"),
        "work/report/tables-{name}.json",
    log:
        "work/logs/report/tables-{name}.log",
    conda:
        jobs.environment
    threads: TABLE.threads
    resources:
        mem_mb=TABLE.mem_mb,
        runtime=TABLE.runtime,
    params:
        step=jobs.step,
    message:
        "table {wildcards.name}"
    shell:
        "{params.step} {input.job:q} {threads} 2>{log:q}"
