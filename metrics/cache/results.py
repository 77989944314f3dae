"""A large report's results, kept so that asking for it again needs no pass over the dispatches."""

import hashlib
from collections.abc import Sequence
from typing import Any

import msgspec

from wavescope.arch.catalogue import Metric, catalogue
from wavescope.metrics.cache.key import engine_version
from wavescope.metrics.cache.lazy import LazyShard
from wavescope.metrics.evaluation import Evaluator, Result
from wavescope.metrics.selection import Selection

# Dispatches times metrics. Less than this is quicker to work out than to keep.
LEAST_WORK = 200_000


def statistics(evaluator: Evaluator, metrics: Sequence[Metric], selection: Selection) -> list[Result]:
    """As `Evaluator.statistics`. What is worked out here is stored when the profile is saved."""
    profile = evaluator.profile
    entries = [shard.entry for shard in profile.shards if isinstance(shard, LazyShard) and shard.entry]
    # A user's own files could change any formula.
    stock = profile.catalogue is catalogue(profile.device.arch)
    if not stock or len(entries) < len(profile.shards) or profile.dispatch_count * len(metrics) < LEAST_WORK:
        return evaluator.statistics(metrics, selection)
    question = (
        *(engine_version(), [entry.key for entry in entries], profile.device),
        *(evaluator.normalization, selection, [(metric.key, metric.formula) for metric in metrics]),
    )
    part = "r" + hashlib.sha256(msgspec.msgpack.encode(question)).hexdigest()[:32]
    if stored := entries[0].read(part, ["results"]):
        rows: list[list[Any]] = msgspec.msgpack.decode(stored[0])
        return [Result(m, *row[:4], tuple(row[4]), *row[5:]) for m, row in zip(metrics, rows, strict=True)]  # type: ignore[call-arg]
    results = evaluator.statistics(metrics, selection)
    encoded = msgspec.msgpack.encode([msgspec.structs.astuple(result)[1:] for result in results])
    entries[0].pending[part] = {"results": encoded}
    return results
