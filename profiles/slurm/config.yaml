# snakemake --profile profiles/slurm. docs/cluster.md says what to edit for a site.
executor: slurm
jobs: 50
cores: 8  # the most that one job or group may ask for: no more than a node has
local-cores: 2
retries: 2  # each retry doubles the job's memory and time
latency-wait: 60
group-components:
  tiny: 16
# default-resources:
#   slurm_account: my-project
#   slurm_partition: short
# slurm-status-command: squeue  # where the cluster keeps no accounts, so that sacct is silent
