"""What the engines for wide circuits share."""
