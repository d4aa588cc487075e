# Adds to profiles/default: snakemake --profile profiles/slurm
executor: slurm
jobs: 100
latency-wait: 60
# squeue works on clusters that keep no accounting database.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 5
slurm-no-account: true
# To choose a partition or an account, remove the line above and add:
# default-resources: {slurm_partition: short, slurm_account: marketing}
