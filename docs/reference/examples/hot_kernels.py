"""What limits the hottest kernels, and what got slower: python hot_kernels.py [PROFILE [BASELINE]]

Without arguments it reads the synthetic demo.
"""

import sys

import wavescope

try:
    profile, *baselines = [wavescope.open(path) for path in sys.argv[1:]] or [wavescope.demo()]
except wavescope.InputError as error:
    sys.exit(str(error))

print(profile.kernels("l2.hit_rate").select("label", "pct", "bound", "l2.hit_rate").head(5))

hottest = profile.kernel(0)
print(f"{hottest.label} is bound by {hottest.bound}")
for finding in hottest.findings:
    print(f"  {finding.title}: {finding.advice}")

hits = profile.select(kernel=0).metric("l2.hit_rate")
print(f"{hits.name}:", hits.unavailable if hits.value is None else f"{hits.value:.1f} {hits.unit}")

for baseline in baselines:
    for change in profile.compare(baseline).regressions(over_pct=5):
        print(f"{change.label} is {change.change_pct:.1f}% slower")
