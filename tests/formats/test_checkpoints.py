"""V1 and V2 checkpoints: TF's files, slices, damage, and saves that are interrupted."""

import contextlib
import errno
import io
import itertools
import os
import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tf1compat.formats import checkpoint_table, messages, tensor_bundle
from tf1compat.formats.checkpoint import Saved
from tf1compat.formats.checkpoint_files import open_checkpoint
from tf1compat.formats.checkpoint_table import Table, write_table
from tf1compat.formats.slice_tables import write_slice_table
from tf1compat.formats.tensor_bundle import merge_bundles, write_bundle
from tf1compat.graph import dtypes, errors

DATA = Path(__file__).parent / "data"
TYPES = "float16 float32 float64 int8 int16 int32 int64 uint8 bool complex64 complex128"
ROWS = np.arange(400.0).reshape(200, 2)
VALUES = {
    **{name: np.arange(6).reshape(2, 3).astype(name) for name in TYPES.split()},
    "string": np.array([b"", b"a\x00\xff", b"b" * 200], object),
    "scalar": np.array(2.5, np.float32),
    "empty": np.zeros((0, 2), np.float32),
    "rows": ROWS,
}


def saved(name, value):
    return Saved(name, dtypes.as_dtype(value.dtype), value)


def recorded_tensors():
    for name, value in sorted(VALUES.items()):
        if name != "rows":
            yield saved(name, value)
            continue
        for start, size in ((0, 67), (67, 67), (134, 66)):
            yield Saved(name, dtypes.float64, ROWS[start : start + size], ((200, 2), ((start, size), (0, 2))))


def contents(prefix):
    reader = open_checkpoint(prefix)
    return {name: reader.read(name) for name in reader.tensors}


def assert_recorded_values(found):
    assert found.keys() == VALUES.keys()
    for name, value in VALUES.items():
        np.testing.assert_array_equal(found[name], value, strict=True)


def rewrite(path, rows):
    with open(path, "wb") as file:
        write_table(file, sorted(rows.items()))


@pytest.mark.parametrize("name", ["v2", "v2_sharded", "v1", "v1_sharded-?????-of-00002"])
def test_tfs_checkpoints_read(name):
    assert_recorded_values(contents(DATA / name))
    np.testing.assert_array_equal(open_checkpoint(DATA / name).read("rows", ((60, 100), (1, 1))), ROWS[60:160, 1:])


def test_we_write_tfs_v2_data_and_entries(tmp_path):
    write_bundle(str(tmp_path / "v2"), recorded_tensors())
    name = "v2.data-00000-of-00001"
    assert (tmp_path / name).read_bytes() == (DATA / name).read_bytes()
    assert list(Table(str(tmp_path / "v2.index")).items()) == list(Table(str(DATA / "v2.index")).items())


def test_we_write_tfs_v1_entries(tmp_path):
    write_slice_table(str(tmp_path / "v1"), recorded_tensors())
    assert_recorded_values(contents(tmp_path / "v1"))
    assert dict(Table(str(tmp_path / "v1")).items()).keys() == dict(Table(str(DATA / "v1")).items()).keys()


def test_merged_shards_read_as_one(tmp_path):
    tensors, parts = list(recorded_tensors()), [str(tmp_path / "parts" / name) for name in "ab"]
    write_bundle(parts[0], tensors[::2])
    write_bundle(parts[1], tensors[1::2])
    merge_bundles(parts, str(tmp_path / "m"), delete_old_dirs=True)
    assert sorted(os.listdir(tmp_path)) == ["m.data-00000-of-00002", "m.data-00001-of-00002", "m.index"]
    assert_recorded_values(contents(tmp_path / "m"))


def test_arrays_of_any_layout_are_saved(tmp_path):
    large = np.arange(600_000, dtype=np.float32).reshape(600, 1000)
    values = {"transposed": large.T, "strided": large[::2, ::3], "filled": np.broadcast_to(7, (3, 4))}
    write_bundle(str(tmp_path / "m"), itertools.starmap(saved, values.items()))
    np.testing.assert_equal(contents(tmp_path / "m"), values)


def test_a_table_of_many_blocks_finds_each_key(tmp_path):
    rows = {b"layer/%05d/kernel" % n: bytes(n % 900) for n in range(2000)}
    rewrite(tmp_path / "t", rows)
    table = Table(str(tmp_path / "t"))
    assert dict(table.items()) == rows == {key: table.get(key) for key in rows}
    assert table.get(b"layer") is table.get(b"z") is None


def test_one_file_of_a_checkpoint_is_refused_with_the_prefix():
    with pytest.raises(errors.DataLossError, match=r"pass the prefix '.*v2'"):
        open_checkpoint(DATA / "v2.data-00000-of-00001")


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@settings(max_examples=200)
@given(st.sampled_from(["v1", "v2.index", "v2.data-00000-of-00001"]), st.floats(0, 0.9999), st.integers(0, 255))
def test_damage_is_reported_and_never_changes_a_value(scratch, name, place, flip):
    for path in DATA.glob(name[:2] + "*"):
        shutil.copy(path, scratch)
    content = bytearray((DATA / name).read_bytes())
    position = int(place * len(content))
    content[position] ^= flip
    (scratch / name).write_bytes(content if flip else content[:position])
    with contextlib.suppress(errors.DataLossError):  # a table has some bytes that nothing reads
        assert_recorded_values(contents(scratch / name[:2]))


edits = st.lists(st.tuples(st.integers(0, 10**4), st.integers(0, 2), st.binary(max_size=10)), min_size=1, max_size=3)


def edited(content, changes):
    for place, removed, added in changes:
        place %= len(content) + 1
        content = content[:place] + added + content[place + removed :]
    return content


@settings(max_examples=300)
@given(st.sampled_from(["v1", "v2.index"]), st.integers(0, 17), edits)
def test_false_entries_with_good_checksums_raise_only_tfs_errors(scratch, name, row, changes):
    shutil.copy(DATA / "v2.data-00000-of-00001", scratch)
    rows = dict(Table(str(DATA / name)).items())
    key = list(rows)[row]
    rewrite(scratch / name, rows | {key: edited(rows[key], changes)})
    with contextlib.suppress(errors.OpError):
        assert sum(value.nbytes for value in contents(scratch / name[:2]).values()) < 10**5


@settings(max_examples=300)
@given(st.integers(0, 2), edits)
def test_false_blocks_with_good_checksums_raise_only_tfs_errors(scratch, block, changes):
    encode, numbers = checkpoint_table._encode_block, itertools.count()
    file = io.BytesIO()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            checkpoint_table,
            "_encode_block",
            lambda *a: edited(encode(*a), changes * (next(numbers) == block)),
        )
        write_table(file, [(b"key%02d" % n, b"value") for n in range(20)])
    (scratch / "t").write_bytes(file.getvalue())
    with contextlib.suppress(errors.DataLossError):
        assert all(len(value) < 400 for _, value in Table(str(scratch / "t")).items())


@pytest.mark.parametrize("name", ["float32", "string", "rows"])
def test_a_false_size_takes_no_memory(tmp_path, name):
    shutil.copy(DATA / "v2.data-00000-of-00001", tmp_path)
    rows = dict(Table(str(DATA / "v2.index")).items())
    entry = messages.BundleEntryProto.FromString(rows[name.encode()])
    entry.shape.dim[0].size = 10**9
    if entry.slices:
        entry.slices[-1].extent[0].length = 10**9 - 134
    else:
        entry.offset, entry.size = 10**4, 12 * 10**9
    rewrite(tmp_path / "v2.index", rows | {name.encode(): entry.SerializeToString()})
    tracemalloc.start()
    with pytest.raises(errors.DataLossError, match=name):
        open_checkpoint(tmp_path / "v2").read(name)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**6


def save_number(prefix, number):
    write_bundle(str(prefix), [saved(name, np.full(5, number)) for name in "ab"])


@pytest.mark.parametrize("hard_links", [True, False])
def test_an_overwritten_checkpoint_loads_at_every_step(tmp_path, monkeypatch, hard_links):
    def refuse(*_):
        raise PermissionError

    def then_load(action):
        def watched(*args):
            action(*args)
            seen.append({int(value[0]) for value in contents(tmp_path / "m").values()})

        return watched

    seen = []
    save_number(tmp_path / "m", 1)
    if not hard_links:
        monkeypatch.setattr(os, "link", refuse)
    for name in ("link", "remove", "replace"):
        monkeypatch.setattr(os, name, then_load(getattr(os, name)))
    save_number(tmp_path / "m", 2)
    assert [numbers for numbers, _ in itertools.groupby(seen)] == [{1}, {2}]
    assert sorted(os.listdir(tmp_path)) == ["m.data-00000-of-00001", "m.index"]


@pytest.mark.parametrize("step", ["_write_tensor", "write_table"])
def test_a_full_disk_leaves_the_old_checkpoint(tmp_path, monkeypatch, step):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    save_number(tmp_path / "m", 1)
    monkeypatch.setattr(tensor_bundle, step, full)
    with pytest.raises(errors.ResourceExhaustedError):
        save_number(tmp_path / "m", 2)
    assert contents(tmp_path / "m")["b"][0] == 1
    assert sorted(os.listdir(tmp_path)) == ["m.data-00000-of-00001", "m.index"]
