"""Qrisp."""
