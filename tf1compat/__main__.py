"""`python -m tf1compat`: the same as the `tf1compat` command."""

from tf1compat.launcher.command import main

if __name__ == "__main__":
    main()
