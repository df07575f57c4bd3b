"""Outside test data, kept beside the checkout in `../shared`. Without it a test skips, except in CI."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
ABSENT = "the outside test data in ../shared is absent"


def is_absent():
    if not SHARED.is_dir() and os.environ.get("CI"):
        raise FileNotFoundError(ABSENT)
    return not SHARED.is_dir()


def shared(relative):
    if is_absent():
        pytest.skip(ABSENT)
    return SHARED / relative


def each_shared(pattern):
    """Parameters for a test that runs once per matching file."""
    if is_absent():
        return [pytest.param(None, marks=pytest.mark.skip(reason=ABSENT))]
    paths = sorted(SHARED.glob(pattern))
    assert paths, f"nothing in ../shared matches {pattern}"
    return [pytest.param(path, id=path.stem) for path in paths]
