"""Compares ldscope with real imports of published packages. docs/verification.md describes the method."""
