# With the Snakefile at the root, Snakemake finds this through the link `profiles`.
cores: all
rerun-incomplete: true
# The default scheduler starts an integer-programming solver for every round of jobs.
scheduler: greedy
