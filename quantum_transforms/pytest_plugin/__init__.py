"""`pytest --mutate-source`: the score of a project's own tests. See docs/pytest.md."""
