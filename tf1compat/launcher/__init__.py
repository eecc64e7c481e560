"""The `tf1compat` command, the `tensorflow` import hook, the neighbours and `--check`."""
