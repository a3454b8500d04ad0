# The study's settings, checked against the schema in pdecore/config.py.
# Every key may be left out; the values here are the defaults.

# Analyse the 180 published runs in archive/published/.
published: true

# Download the published runs' full logs from Kaggle, check their hash, and use them in place of
# the tables. This needs the network and may need a Kaggle account; see docs/archives.md.
kaggle_logs: false

# More run logs to analyse: ZIP files, folders or single logs, relative to the project's root.
archives: []

# Policies that ignore all feedback. Seeds are a list, or text such as "1-10 42".
controls:
  difficulties: [easy, medium, hard]
  archived_seeds: 1-10 # every policy, at every grid factor
  fresh_seeds: 1001-1100 # fixed sine alone, on the task's own grid
  grid_factors: [1, 2, 4] # a factor g refines n grid points to (n - 1) g + 1

paper:
  engine: auto # pdflatex, typst, or auto: pdflatex where it works, and typst elsewhere
