"""`pytest --mutate`: the score of a project's own tests. See docs/your-tests.md."""
