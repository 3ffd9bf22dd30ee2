"""The table of applications that test_table.py starts in every way."""

from . import layout, lookups, main_class, manifest, versions

CASES = [*main_class.CASES, *manifest.CASES, *lookups.CASES, *layout.CASES, *versions.CASES]
