"""Fuzzy search over metrics' names, ids, keys, descriptions and counters."""

import re
from collections.abc import Iterable
from functools import cache

from wavescope.arch import data
from wavescope.arch.catalogue.metrics import Catalogue, Row
from wavescope.arch.families.family import COMMON, FOLDER


class Synonym(data.Spec, frozen=True):
    words: list[str]
    first: list[str]
    means: str = ""


@cache
def synonyms() -> list[Synonym]:
    return data.load(FOLDER / COMMON / "synonyms.yaml", list[Synonym])


def search(query: str, rows: Iterable[Row], catalogue: Catalogue) -> list[Row]:
    """Each metric that matches every word, once, best first. Other tools' words count as ours."""
    rows, asked = list(rows), " ".join(query.casefold().split())
    plain = " ".join(re.split(r"[\s_-]+", asked))
    first: list[str] = []
    translated = asked
    for synonym in synonyms():
        pattern = rf"(?<!\S)({'|'.join(map(re.escape, synonym.words))})s?(?!\S)"
        first += synonym.first if re.fullmatch(pattern, plain) else []
        translated = re.sub(pattern, synonym.means, translated) if synonym.means else translated
    by_key = {row.metric.key: row for row in reversed(rows) if row.metric.formula}
    found = [by_key[key] for key in first if key in by_key]
    for words in dict.fromkeys([translated, asked]):
        found += _matches(words, rows, catalogue)
    return list({row.metric.key: row for row in found}.values())


def _matches(query: str, rows: Iterable[Row], catalogue: Catalogue) -> list[Row]:
    words = query.casefold().split()
    best: dict[str, tuple[int, Row]] = {}
    for row in rows:
        scores = [_score(word, row, catalogue) for word in words]
        if all(scores):
            name = row.metric.name.casefold()
            phrase = " ".join(words)
            # Among equals, the plainer name and a derived metric are the likelier aim.
            score = 4 * (sum(scores) + 8 * (phrase in name)) + 2 * (row.id is not None) + (phrase == name)
            if score > best.get(row.metric.key, (0, row))[0]:
                best[row.metric.key] = score, row
    return [row for _, row in sorted(best.values(), key=lambda pair: -pair[0])]


def _score(word: str, row: Row, catalogue: Catalogue) -> int:
    metric = row.metric
    name = metric.name.casefold()
    if word in (row.id, metric.key.casefold()):
        return 30
    if re.fullmatch(r"\d+(\.\d*)+", word):
        return 10 * f"{row.id}.".startswith(f"{word.rstrip('.')}.")
    if word in name:
        return 12 if f" {word}" in f" {name}" else 9
    if word in metric.key.casefold() or f"{row.id}.".startswith(f"{word}."):
        return 8
    if row.id and len(word) > 3 and any(word in counter.casefold() for counter in catalogue.counters(metric)):
        return 5
    if row.id and word in metric.about.casefold():
        return 3
    return 2 * is_abbreviation(word, name)


def is_abbreviation(word: str, text: str) -> bool:
    """Whether the word's letters come in the text in order, starting a word of it."""
    start = f" {text}".find(f" {word[0]}")
    letters = iter(text[start:])
    return start >= 0 and all(letter in letters for letter in word)
