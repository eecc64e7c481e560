"""Device requests are honoured, softened or refused as in TF."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import tf1compat as tf
from tf1compat.runtime.devices import switches


def one_plus_one(device):
    with tf.device(device):
        return tf.add(1, 1, name="sum")


@pytest.mark.parametrize(
    "device", ["/cpu:0", "CPU", "/device:CPU:0", "/device:cpu:*", "/job:localhost/replica:0/task:0/cpu:0", ""]
)
def test_every_spelling_of_the_cpu_runs(device):
    assert tf.Session().run(one_plus_one(device)) == 2


@pytest.mark.parametrize("device", ["/gpu:97", "/cpu:1", "/job:ps/task:0", "/device:TPU:0"])
def test_a_missing_device_is_an_error_unless_placement_is_soft(device):
    total = one_plus_one(device)
    with pytest.raises(tf.errors.InvalidArgumentError, match="Cannot assign a device for operation sum"):
        tf.Session().run(total)
    assert tf.Session(config=tf.ConfigProto(allow_soft_placement=True)).run(total) == 2


def test_device_count_makes_devices_and_placement_is_logged(capsys):
    session = tf.Session(config=tf.ConfigProto(device_count={"CPU": 2, "GPU": 0}, log_device_placement=True))
    task = "/job:localhost/replica:0/task:0"
    assert [device.name for device in session.list_devices()] == [f"{task}/device:CPU:0", f"{task}/device:CPU:1"]
    assert session.run(one_plus_one("/cpu:1")) == 2
    assert f"sum: (Add): {task}/device:CPU:1\n" in capsys.readouterr().out


def test_inner_scopes_refine_outer_ones_and_colocation_wins():
    with tf.device("/job:ps"), tf.device(tf.DeviceSpec(device_type="gpu", device_index=1)):
        anchor = tf.constant(1)
    with tf.device("/cpu:0"), tf.colocate_with(anchor):
        assert (anchor + 1).device == anchor.device == "/job:ps/device:GPU:1"


def test_the_launcher_softens_placement():
    program = "import tensorflow as tf\nwith tf.device('/gpu:97'): print(tf.Session().run(tf.add(1, 1)))"
    command = [sys.executable, "-m", "tf1compat", "--soft-placement", "-c", program]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "2\n"


def test_towers_and_data_parallelism_on_four_devices():
    command = [sys.executable, "-m", "pytest", "-q", str(Path(__file__).with_name("on_four_devices.py"))]
    environment = os.environ | {"JAX_NUM_CPU_DEVICES": "4", "JAX_PLATFORMS": "cpu"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_process_wide_settings_hold_for_later_sessions(monkeypatch, capsys):
    for switch in ("soft_placement", "log_placement"):
        monkeypatch.setattr(switches, switch, False)
    tf.config.set_soft_device_placement(True)
    tf.debugging.set_log_device_placement(True)
    assert tf.Session().run(one_plus_one("/gpu:97")) == 2
    assert "sum: (Add): /job:localhost" in capsys.readouterr().out


def test_config_lists_the_cpu_as_tensorflow_does(monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    (cpu,) = tf.config.experimental.list_physical_devices("CPU")
    assert cpu == ("/physical_device:CPU:0", "CPU") and tf.config.experimental.get_visible_devices("CPU") == [cpu]
    assert tf.config.experimental_list_devices()[0] == "/job:localhost/replica:0/task:0/device:CPU:0"
    with pytest.raises(ValueError, match="GPUs"):
        tf.config.experimental.set_memory_growth(cpu, True)


def test_nccl_leaves_the_result_on_each_device_and_sums_gradients():
    towers = []
    for index, values in enumerate(([1.0, 5.0], [3.0, 2.0])):
        with tf.device(f"/cpu:{index}"):
            towers.append(tf.constant(values))
    nccl = tf.contrib.nccl
    sums = nccl.all_sum(towers)
    assert [total.device for total in sums] == [tower.device for tower in towers]
    others = [function(towers)[1] for function in (nccl.all_prod, nccl.all_min, nccl.all_max)]
    session = tf.Session(config=tf.ConfigProto(device_count={"CPU": 2}))
    found = session.run([*sums, *others, nccl.reduce_sum(towers), *tf.gradients(sums, towers[0])])
    assert [list(values) for values in found] == [[4, 7], [4, 7], [3, 10], [1, 2], [3, 5], [4, 7], [2, 2]]
    with pytest.raises(ValueError, match="on a device"):
        nccl.all_sum([tf.constant(1.0)])
