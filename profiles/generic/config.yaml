# snakemake --profile profiles/generic, for any scheduler. The submit command must print the job's id.
# This one is PBS's; docs/cluster.md has others.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  qsub -V -j oe -o work/logs
  -l select=1:ncpus={threads}:mem={resources.mem_mb}mb -l walltime={resources.runtime}:00
cluster-generic-cancel-cmd: qdel
jobs: 50
cores: 8  # the most that one job or group may ask for: no more than a node has
local-cores: 2
retries: 2  # each retry doubles the job's memory and time
latency-wait: 60
group-components:
  tiny: 16
