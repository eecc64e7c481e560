"""The standard library as Python 2 code sees it. Other code keeps the real modules."""

import codecs
import functools
import importlib
import importlib.machinery
import io
import itertools
import math
import numbers
import operator
import random
import re
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from tf1compat.launcher.facade import find
from tf1compat.launcher.translation.origins import Origin, get_origin
from tf1compat.launcher.translation.python2 import files, strings
from tf1compat.launcher.translation.python2.names import ADDED_MODULE_ATTRIBUTES, RENAMED_MODULES
from tf1compat.launcher.translation.python2.operators import divide
from tf1compat.launcher.translation.python2.strings import adapt_binary_function, to_bytes, to_native, to_native_chunk

type Overrides = dict[str, Any]

PICKLE_ENCODING = "tf1compat_python2_str"


def _decode_pickled_string(data: Any, errors: str = "strict") -> tuple[str, int]:
    """Decode text as UTF-8, and binary data as Latin-1, from which NumPy recovers an array's bytes."""
    native = to_native(bytes(data))
    is_utf8 = isinstance(native, str) and (native.isascii() or native.encode(errors="ignore") == data)
    return native if is_utf8 else str(data, "latin-1"), len(data)


def _find_codec(name: str) -> codecs.CodecInfo | None:
    return codecs.CodecInfo(codecs.utf_8_encode, _decode_pickled_string) if name == PICKLE_ENCODING else None


def _adapt_pickle(pickle: Any) -> Overrides:
    codecs.register(_find_codec)

    def load(file: Any, **options: Any) -> Any:
        return pickle.load(file, **options | {"encoding": PICKLE_ENCODING})

    return {
        "load": load,
        "loads": lambda data, **options: load(io.BytesIO(to_bytes(data)), **options),
        "dumps": lambda *args, **kwargs: to_native(pickle.dumps(*args, **kwargs)),
    }


class _Python2Random(random.Random):
    """Draws integers as Python 2 did, so that a seed gives the same shuffles and samples."""

    def _randbelow(self, bound: int) -> int:
        return int(self.random() * bound) if bound < 1 << 53 else self._randbelow_with_getrandbits(bound)  # type: ignore[attr-defined]

    def randrange(self, start: Any, stop: Any = None, step: Any = 1) -> int:
        bounds = [start, step] if stop is None else [start, stop, step]
        if any(bound != int(bound) for bound in bounds):
            raise ValueError(f"randrange() needs integral bounds, got {bounds}")
        return super().randrange(int(start), stop if stop is None else int(stop), int(step))

    def randint(self, a: Any, b: Any) -> int:
        is_plain = type(a) is type(b) is int and 0 <= b - a < 1 << 52
        return a + int(self.random() * (b - a + 1)) if is_plain else self.randrange(a, b + 1)

    def choice(self, seq: Any) -> Any:
        return seq[int(self.random() * len(seq))]

    def shuffle(self, x: Any, random: Callable[[], float] | None = None) -> None:
        draw = random or self.random
        for index in reversed(range(1, len(x))):
            other = int(draw() * (index + 1))
            x[index], x[other] = x[other], x[index]

    def sample(self, population: Any, k: int) -> list[Any]:  # type: ignore[override]
        items = population if isinstance(population, list | tuple | range) else list(population)
        return super().sample(items, k)


def _adapt_random(_: ModuleType) -> Overrides:
    shared = _Python2Random()
    vars(shared).update(random=random.random, getrandbits=random.getrandbits)  # the stream that random.seed sets
    names = ("choice", "randint", "randrange", "sample", "shuffle")
    return {name: getattr(shared, name) for name in names} | {"Random": _Python2Random}


def _round_to_float(function: Callable[[Any], int]) -> Callable[[Any], float]:
    return lambda value: float(function(value) if math.isfinite(value) else value)


class _Hash:
    """A hash object that takes `str`."""

    def __init__(self, create: Callable[[], Any], data: Any = b"") -> None:
        self._hash = create()
        self.update(data)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._hash, name)

    def update(self, data: Any) -> None:
        self._hash.update(to_bytes(data))


def _adapt_hashlib(hashlib: Any) -> Overrides:
    names = ("md5", "sha1", "sha224", "sha256", "sha384", "sha512")
    return {name: functools.partial(_Hash, getattr(hashlib, name)) for name in names}


def _adapt_functions(names: str, convert_result: Callable[[Any], Any] = to_native) -> Callable[[Any], Overrides]:
    return lambda module: {name: adapt_binary_function(getattr(module, name), convert_result) for name in names.split()}


def _adapt_struct(struct: Any) -> Overrides:
    unpackers = _adapt_functions("unpack unpack_from", strings.to_native_nested)(struct)
    return unpackers | _adapt_functions("pack", to_native_chunk)(struct)


def _adapt_json(json: Any) -> Overrides:
    def drop_encoding(function: Callable[..., Any], **defaults: Any) -> Callable[..., Any]:
        def adapted(*args: Any, encoding: str | None = None, **kwargs: Any) -> Any:
            return function(*args, **kwargs if "cls" in kwargs else defaults | kwargs)

        return adapted

    def convert_integer(value: Any) -> Any:
        return int(value) if isinstance(value, numbers.Integral) else json.JSONEncoder().default(value)

    readers = {name: drop_encoding(getattr(json, name)) for name in ("load", "loads")}
    return readers | {name: drop_encoding(getattr(json, name), default=convert_integer) for name in ("dump", "dumps")}


def _split_at_matches(pattern: Any, string: str, maxsplit: int = 0, flags: int = 0) -> list[Any]:
    """Python 2's `re.split`, which did not split at an empty match."""
    pieces: list[Any] = []
    start = 0
    matches = (match for match in re.finditer(pattern, string, flags) if match[0])
    for match in itertools.islice(matches, maxsplit or None):
        pieces += [string[start : match.start()], *match.groups()]
        start = match.end()
    return [*pieces, string[start:]]


def _adapt_codecs(_: ModuleType) -> Overrides:
    def wrap_binary_stream(get_class: Callable[[str], Any]) -> Callable[[str], Any]:
        def create(encoding: str, stream: Any, *args: Any, **kwargs: Any) -> Any:
            return stream if isinstance(stream, io.TextIOBase) else get_class(encoding)(stream, *args, **kwargs)

        return lambda encoding: functools.partial(create, encoding)

    def open_encoded(filename: str, mode: str = "r", encoding: str | None = None, *args: Any, **kwargs: Any) -> Any:
        if encoding is None:
            return files.open_file(filename, mode)
        errors = args[0] if args else kwargs.get("errors", "strict")
        return open(filename, mode[:1].replace("U", "r") + "+" * ("+" in mode), -1, encoding, errors, newline="")

    return {
        "getreader": wrap_binary_stream(codecs.getreader),
        "getwriter": wrap_binary_stream(codecs.getwriter),
        "open": open_encoded,
    }


def _adapt_configparser(configparser: Any) -> Overrides:
    def derive(base: type) -> type:
        initialize = functools.partialmethod(base.__init__, strict=False, inline_comment_prefixes=(";",))  # type: ignore[misc]
        members = {"__init__": initialize, "readfp": configparser.RawConfigParser.read_file}
        return type(base.__name__, (base,), members | {"set": _set_option, "__module__": base.__module__})

    def _set_option(parser: Any, section: str, option: str, value: Any = None) -> None:
        configparser.RawConfigParser.set(parser, section, option, value if value is None else str(value))

    parser_class = derive(configparser.ConfigParser)
    return {
        "ConfigParser": parser_class,
        "RawConfigParser": derive(configparser.RawConfigParser),
        "SafeConfigParser": parser_class,
    }


def _flatten(seq: Any) -> list[Any]:
    return [leaf for item in seq for leaf in (_flatten(item) if type(item) in (list, tuple) else [item])]


def _adapt_builtins(_: ModuleType) -> Overrides:
    from tf1compat.launcher.translation.python2_builtins import BUILTINS

    return BUILTINS


def _adapt_string(_: ModuleType) -> Overrides:
    return {
        "join": lambda words, sep=" ": sep.join(words),
        "maketrans": adapt_binary_function(bytes.maketrans),
        "translate": strings.translate,
    }


# For each module whose behaviour changed: a function from today's module to the names that replace its own.
_ADAPTERS: dict[str, Callable[[Any], Overrides]] = {
    "ConfigParser": _adapt_configparser,
    "StringIO": lambda _: {"StringIO": files.StringIO},
    "UserDict": lambda module: {"DictMixin": module.abc.MutableMapping, "IterableUserDict": module.UserDict},
    "__builtin__": _adapt_builtins,
    "base64": _adapt_functions("b64decode b64encode urlsafe_b64decode urlsafe_b64encode"),
    "binascii": _adapt_functions("a2b_base64 a2b_hex b2a_base64 b2a_hex crc32 hexlify unhexlify"),
    "cPickle": _adapt_pickle,
    "cStringIO": lambda _: {"StringIO": files.StringIO},
    "codecs": _adapt_codecs,
    "compiler.ast": lambda _: {"flatten": _flatten},
    "hashlib": _adapt_hashlib,
    "json": _adapt_json,
    "math": lambda _: {"ceil": _round_to_float(math.ceil), "floor": _round_to_float(math.floor)},
    "md5": lambda _: dict.fromkeys(("md5", "new"), _adapt_hashlib(importlib.import_module("hashlib"))["md5"]),
    "operator": lambda _: {"div": divide, "idiv": operator.itruediv},
    "pickle": _adapt_pickle,
    "random": _adapt_random,
    "re": lambda _: {"split": _split_at_matches},
    "sets": lambda _: {"Set": set, "ImmutableSet": frozenset},
    "string": _adapt_string,
    "struct": _adapt_struct,
    "zlib": _adapt_functions("adler32 compress crc32 decompress"),
}
ADAPTED_MODULES = _ADAPTERS.keys() | RENAMED_MODULES.keys() | ADDED_MODULE_ATTRIBUTES.keys()
# These have state that programs assign to, so they get their old names added in place.
_SHARED_MODULES = {
    "os": {},
    "sys": {"exc_clear": lambda: None, "setdefaultencoding": lambda encoding: None},
    "urllib": {},
}


class _AdaptedModule(ModuleType):
    """A copy of a module's names, some of them replaced."""

    def __reduce__(self) -> tuple[Any, ...]:
        return load_module, (self.__name__,)


def _has_local_module(name: str) -> bool:
    spec = importlib.machinery.PathFinder.find_spec(name) if name not in sys.builtin_module_names else None
    return bool(spec and spec.origin and get_origin(spec.origin) is Origin.PROGRAM)


@functools.cache
def load_module(name: str) -> ModuleType:
    """Import one of ADAPTED_MODULES, or the program's own module of that name."""
    if name not in _SHARED_MODULES and _has_local_module(name):
        return importlib.import_module(name)
    sources = [importlib.import_module(source) for source in RENAMED_MODULES.get(name, name).split()]
    if name in _SHARED_MODULES:
        module = sources[0]
        vars(module).update(_SHARED_MODULES[name])
    else:
        module = _AdaptedModule(name)
        for source in reversed(sources):
            vars(module).update(vars(source), __name__=name)
        vars(module)["__getattr__"] = lambda attribute: getattr(sources[0] if sources else object(), attribute)
    vars(module).update({old: find(path) for old, path in ADDED_MODULE_ATTRIBUTES.get(name, {}).items()})
    if name in _ADAPTERS:
        vars(module).update(_ADAPTERS[name](sources[0] if sources else None))
    return module


def import_name(module: ModuleType, name: str) -> Any:
    """Do what `from module import name` does."""
    try:
        return getattr(module, name)
    except AttributeError:
        raise ImportError(f"cannot import name {name!r} from {module.__name__!r}", name=module.__name__) from None


def import_all(module: ModuleType, namespace: dict[str, Any]) -> None:
    """Do what `from module import *` does."""
    names = getattr(module, "__all__", None) or [name for name in vars(module) if not name.startswith("_")]
    if isinstance(module, _AdaptedModule):
        names = [*names, *ADDED_MODULE_ATTRIBUTES.get(module.__name__, ())]
    namespace.update({name: getattr(module, name) for name in names})


def has_sibling(namespace: dict[str, Any], name: str) -> bool:
    """Say whether `import name`, in the module of `namespace`, means a module of its own package."""
    package = namespace.get("__package__")
    search_path = getattr(sys.modules.get(package or ""), "__path__", None)
    spec = importlib.machinery.PathFinder.find_spec(f"{package}.{name}", search_path) if search_path else None
    return bool(spec and spec.origin)  # a directory without __init__.py was no package
