# The ranges that are steps.

names:
  step: ^ProfilerStep#\d+
