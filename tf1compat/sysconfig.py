"""`tf.sysconfig`. Its only use is to compile C++ ops, so each function explains why that can't work."""

from typing import NoReturn

CXX11_ABI_FLAG = MONOLITHIC_BUILD = 0


def get_include() -> NoReturn:
    """Refuse: there are no headers or libraries to build against."""
    raise NotImplementedError("tf1compat can't load ops written in C++: use tf.py_func, or TensorFlow's own ops")


get_lib = get_compile_flags = get_link_flags = get_include
