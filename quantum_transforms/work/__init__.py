"""The plain functions that the transforms wrap, and the worker processes that run them."""
