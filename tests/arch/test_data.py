"""Parsed YAML is kept beside the bytecode, and never believed once it is stale or damaged."""

import errno
import sys
from pathlib import Path
from unittest import mock

import pytest

from wavescope.arch import data, yaml_text


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.setattr(sys, "pycache_prefix", None)
    (tmp_path / "facts.yaml").write_text("cus: 304\n")
    assert data.load(tmp_path / "facts.yaml", dict) == {"cus": 304}
    return tmp_path / "facts.yaml"


def test_a_file_is_parsed_again_only_when_it_changes(file):
    with mock.patch.object(yaml_text, "parse", side_effect=AssertionError):
        assert data.load(file, dict) == {"cus": 304}
    file.write_text("cus: 228\n")
    assert data.load(file, dict) == {"cus": 228}


@pytest.mark.parametrize("damage", [lambda kept: kept[:-3], lambda kept: kept.replace(b"cus", b"cut")])
def test_damage_costs_only_time(file, damage):
    (kept,) = (file.parent / "__pycache__").iterdir()
    kept.write_bytes(damage(kept.read_bytes()))
    assert data.load(file, dict) == {"cus": 304}


def test_a_full_disk_leaves_no_draft(file):
    def run_out_of_room(path, content):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    file.write_text("cus: 228\n")
    before = set(file.parent.rglob("*"))
    with mock.patch.object(Path, "write_bytes", run_out_of_room):
        assert data.load(file, dict) == {"cus": 228}
    assert set(file.parent.rglob("*")) == before
