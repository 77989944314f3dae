"""Phrases that name a key, as this user has bound it."""

from collections.abc import Mapping

_keys: dict[str, str] = {}


def use_keys(names: Mapping[str, str]) -> None:
    """`names` says how each bound key is written, by its id in the settings file."""
    global _keys
    _keys = dict(names)


def hint(phrase: str) -> str:
    """Fill in key ids, as in "{back} closes". Users' text does not belong in the phrase.

    The hint is empty if it cannot be followed: in print, or when another action has taken the key.
    """
    try:
        return phrase.format_map(_keys)
    except KeyError:
        return ""
