# Snakemake reads this profile by itself, so that plain `snakemake paper` works.
cores: all
rerun-incomplete: true
# The default scheduler starts an integer-programming solver for every round of jobs.
scheduler: greedy
