# The versions that ./run installs, for `--software-deployment-method conda`.
# Snakemake copies this file to .snakemake/conda/, which is also two folders below the root.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - -c ../../constraints.txt
      - -e ../..[providers]
