# Snakemake reads this on every run.
keep-going: true
keep-incomplete: true  # outputs appear whole, so a failed group need not lose its finished jobs
rerun-incomplete: true
rerun-triggers: [mtime, input, software-env]  # a job's name covers its settings and its code
show-failed-logs: true
scheduler: greedy
quiet: [reason, host]
