"""Kernel modules are imported on demand, from any thread."""

import importlib
import sys
import threading
import types

import pytest

from tf1compat.graph import registry

TIMEOUT_SECONDS = 20
REGISTRATION = "from tf1compat.graph import registry\nregistry.kernel('Example')(abs)\n"


@pytest.fixture
def hooks(tmp_path, monkeypatch):
    """Make `example_kernels` the only kernel module. It calls `hooks.on_import` before it registers its kernel."""
    hooks = types.SimpleNamespace(on_search=lambda: None)

    def list_modules():
        hooks.on_search()
        return ["example_kernels"]

    (tmp_path / "example_kernels.py").write_text(f"import example_hooks\nexample_hooks.on_import()\n{REGISTRATION}")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "example_hooks", hooks)
    monkeypatch.setattr(registry, "_KERNELS", {})
    monkeypatch.setattr(registry, "module_finders", [list_modules])
    yield hooks
    sys.modules.pop("example_kernels", None)


def test_lookup_during_import_does_not_deadlock_with_lookup_in_another_thread(hooks):
    is_searching, kernels = threading.Event(), []
    searcher = threading.Thread(target=lambda: kernels.append(registry.find_kernel("Example")), daemon=True)
    importer = threading.Thread(target=importlib.import_module, args=["example_kernels"], daemon=True)

    def find_kernel_under_import_lock():
        searcher.start()
        is_searching.wait(TIMEOUT_SECONDS)
        registry.find_kernel("Missing")

    hooks.on_search, hooks.on_import = is_searching.set, find_kernel_under_import_lock
    importer.start()
    importer.join(TIMEOUT_SECONDS)
    assert not importer.is_alive()
    searcher.join(TIMEOUT_SECONDS)
    assert [kernel.compute for kernel in kernels] == [abs]


def test_interrupted_import_is_retried(hooks):
    def raise_interrupt():
        raise KeyboardInterrupt

    hooks.on_import = raise_interrupt
    with pytest.raises(KeyboardInterrupt):
        registry.find_kernel("Example")
    hooks.on_import = lambda: None
    assert registry.find_kernel("Example").compute is abs
