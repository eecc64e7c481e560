"""`tf1compat --check`: listing what would stop a program, without running it."""
