"""`tf1compat --install-requirements`: installing an old requirements file on a current Python."""
