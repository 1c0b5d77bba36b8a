"""Pure logic: plain data in, plain data out."""
