"""The code that AutoGraph leaves unconverted."""

import sys

# Packages that never apply Python control flow to tensors.
UNCONVERTED_PACKAGES = sys.stdlib_module_names | {
    *("tf1compat", "numpy", "scipy", "pandas", "matplotlib", "sklearn", "absl", "six", "jax", "google"),
    *("tensorflow_probability", "tqdm", "PIL", "wrapt", "decorator"),
}

# Paths that the launcher compiled as Python 2. Recompiling their source would give it Python 3's meaning.
python2_paths: set[str] = set()
