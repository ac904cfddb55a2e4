"""The oracles, one in each module. `table.py` lists them."""
