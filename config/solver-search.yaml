# The worked example of docs/solver-search.md:
#   ./run --with solvers snakemake solvers site --configfile config/solver-search.yaml
# Its journals are in archive/searches/, so it needs no server and no sandbox until a setting changes.
models:
  demo: {provider: mock} # scripted replies, not a language model
  smollm2-135m:
    provider: openai
    model: HuggingFaceTB/SmolLM2-135M-Instruct
    base_url: http://127.0.0.1:18081/v1
    max_tokens: 1024
tracks: [] # These models stay out of the first study.
solvers:
  searches:
    loop: {backbones: [demo], datasets: [MixedParam], repeats: 3, transfer: [IrregularTime]}
    long: {backbones: [demo], datasets: [MixedParam], rounds: 30, test_curve: true}
    local: {backbones: [smollm2-135m], datasets: [MixedParam]}
