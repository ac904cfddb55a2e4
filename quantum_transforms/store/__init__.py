"""The files of a run: their schemas, their encoding, and the folder that holds them."""
