"""Our own circuit type, the one gate table, noise, and OpenQASM in and out."""
