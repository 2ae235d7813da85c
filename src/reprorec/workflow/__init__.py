"""From the config to the jobs that Snakemake runs."""
