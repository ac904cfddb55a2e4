"""The verdict record, the batches in which records travel, and the tallies that add up."""
