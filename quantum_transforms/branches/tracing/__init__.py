"""Snapshots of the circuits that a user's code builds, for each framework.

A framework may itself be the code under mutation, and so be half imported or imported anew. That
is why these modules import theirs inside functions.
"""
