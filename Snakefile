# Reproduce Jin et al. (2003) and Barbieri et al. (2011). The experiments are in config.yaml.

from reprorec.workflow.rules import Jobs

jobs = Jobs(config, workflow, checkpoints)


wildcard_constraints:
    job=r"[^/]+",
    name=r"[^/]+",


rule all:
    default_target: True
    input:
        jobs.target("report"),


include: "rules/data.smk"
include: "rules/given_n.smk"
include: "rules/holdout.smk"
include: "rules/tune.smk"
include: "rules/report.smk"
include: "rules/export.smk"


onstart:
    jobs.notice_interrupts()


onerror:
    jobs.report_what_finished()
