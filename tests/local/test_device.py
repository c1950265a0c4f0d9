import ctypes

import ctranslate2

from mediaqa.local import device


def test_a_gpu_without_its_libraries_falls_back_to_the_cpu(monkeypatch, caplog):
    def missing(name, **options):
        raise OSError(f"{name} was not found")

    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(ctypes, "CDLL", missing)
    monkeypatch.setattr(device, "cuda_is_usable", device.cuda_is_usable.__wrapped__)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert device.runtime_options() == {"device": "cpu", "compute_type": "int8", "intra_threads": 3}
    assert "cublas" in caplog.text
