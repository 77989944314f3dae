# The ranges that are steps.

names:
  step: ^ProfilerStep#\d+

# A server's steps are its own ranges, which have their sizes in their names. Where a trace has any, they
# are its steps. The first of the `phases` that matches decides. The `tokens` that are found are added up.
servers:
  vLLM:
    range: ^execute_(\d+_)?context_\d+\(.*\)_generation_\d+\(
    phases:
      empty: context_0\(.*generation_0\(
      decode: context_0\(
      prefill: generation_0\(
      mixed: ""
    tokens:
      - context_\d+\((?:sq)?(\d+)
      - generation_\d+\((?:sq)?(\d+)
  SGLang:
    range: ^step\[[A-Z_]+[ \]]
    phases:
      decode: \[DECODE
      prefill: \[EXTEND
      mixed: \[MIXED
      other: ""
    tokens:
      - \[DECODE bs=(\d+)
      - \[(?:EXTEND|MIXED).* toks=(\d+)

steps:
  # A step is an outlier if it takes this many times the median of the steps like it,
  outlier_ratio: 1.25
  # and exceeds that median by this many times their median deviation from it.
  outlier_deviations: 5
  # Where the GPU's times for the steps differ from the host's by this share, the host runs ahead of it.
  # The GPU's times then count.
  ahead_share: 0.05
