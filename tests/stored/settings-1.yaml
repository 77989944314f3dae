# Settings as version 1 stores them. Never edit this file: a new version gets a new one.
version: 1
theme: nord
pins: [l2.hit_rate, "=ns * 2"]
nicknames:
  void solver::triad<double>(double*, double const*): triad
keys:
  sort: x
  normalization: Ctrl-N
  next-pane: f2
  samples: f3
  samples-group: f4
