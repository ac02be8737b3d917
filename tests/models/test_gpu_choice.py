"""Which GPU is taken, and what is said of one that torch cannot use. A script plays nvidia-smi."""

from types import SimpleNamespace

import pytest
import torch

from kalbur.errors import InputError
from kalbur.models.neural import assigned, usable
from kalbur.models.neural.device import device_of, find_gpu
from pipelines import model_files
from pipelines.distributed import use_driver_gpus
from pipelines.warehouse import Warehouse
from tests.made_up import reviews

BUILT_FOR = ["sm_75", "sm_80", "sm_90a", "compute_120"]


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """A function that sets up a machine on which torch finds no GPU."""

    def set_up(says=None, exit_code=0, cuda="13.0", device_file=False):
        monkeypatch.setenv("PATH", str(tmp_path))
        if says:
            (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\necho '{says}'\nexit {exit_code}\n")
            (tmp_path / "nvidia-smi").chmod(0o700)
        if device_file:
            (tmp_path / "nvidia0").touch()
        monkeypatch.setattr(torch.version, "cuda", cuda)
        monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
        monkeypatch.setattr(usable, "DEVICE_FILES", tmp_path)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: False)

    return set_up


@pytest.fixture
def four_gpus(monkeypatch):
    monkeypatch.setattr(assigned, "GPUS", [])
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 4)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: BUILT_FOR)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: "card")


@pytest.mark.parametrize(
    ("found", "message"),
    [
        ({"says": "Tesla T4, 535.183.01"}, r"Tesla T4, driver 535.*needs driver 580 or later\. Upgrade the driver"),
        ({"says": "Tesla T4, 580.65.06", "cuda": None}, r"without CUDA\. Install a CUDA build"),
        ({"says": "Tesla T4, 535.183.01", "cuda": "12.6"}, "CUDA does not start"),
        ({"says": "Driver/library version mismatch", "exit_code": 18, "device_file": True}, "mismatch.*restart"),
        ({"device_file": True}, "nvidia-smi does not run"),
    ],
)
def test_a_gpu_that_torch_does_not_find_is_an_error_unless_it_is_hidden(machine, monkeypatch, found, message):
    machine(**found)
    with pytest.raises(InputError, match=f"{message}.*CUDA_VISIBLE_DEVICES"):
        find_gpu()
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert find_gpu() is None


@pytest.mark.parametrize(
    "found",
    [{}, {"says": "No devices were found", "exit_code": 6, "device_file": True}, {"says": "No driver", "exit_code": 9}],
)
def test_a_machine_with_no_gpu_takes_the_cpu(machine, found):
    machine(**found)
    assert device_of(find_gpu()).type == "cpu"


def test_a_night_is_stopped_on_the_driver_unless_its_model_needs_no_gpu(spark, train_small, machine, tmp_path):
    warehouse = Warehouse(spark, str(tmp_path / "warehouse"))
    for name in ("linear", "lstm"):
        model_files.store(warehouse, f"old-driver-{name}", train_small(name, reviews(70)).classifier)
    machine("Tesla T4, 535.183.01")
    model_files.ship(warehouse, "old-driver-linear")
    with pytest.raises(InputError, match="needs driver 580"):
        model_files.ship(warehouse, "old-driver-lstm")


def test_an_assigned_gpu_that_torch_does_not_find_is_an_error(machine):
    machine("Tesla T4, 535.183.01")
    with pytest.raises(InputError, match=r"GPU 1 was asked for.*needs driver 580"):
        device_of(1)


@pytest.mark.parametrize("capability", [(7, 5), (8, 9), (9, 0), (13, 0)])
def test_a_gpu_that_the_build_has_kernels_for_is_taken(four_gpus, monkeypatch, capability):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: capability)
    assert device_of(3) == torch.device("cuda", 3)
    with pytest.raises(InputError, match="finds only 4"):
        device_of(4)


@pytest.mark.parametrize("capability", [(6, 1), (7, 0), (10, 0)])
def test_any_other_is_refused(four_gpus, monkeypatch, capability):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: capability)
    with pytest.raises(InputError, match=r"no kernels for the card.*built for sm_75.*install a build"):
        device_of(0)


@pytest.mark.parametrize(
    ("resources", "taken"), [({"gpu": SimpleNamespace(addresses=["3", "2"])}, [3, 2, 3]), ({}, [0, 1, 2])]
)
def test_the_driver_keeps_to_the_gpus_that_spark_assigned(four_gpus, resources, taken):
    use_driver_gpus(SimpleNamespace(resources=resources))
    assert find_gpu() == taken[0]
    assert [find_gpu(worker) for worker in range(3)] == taken
