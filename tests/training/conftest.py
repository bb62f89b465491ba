import gc
from pathlib import Path

import pytest

import jawabu


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    from tiny_encoders import save_encoder

    sizes = {"hidden_size": 32, "intermediate_size": 32, "initializer_range": 0.1}
    return save_encoder(tmp_path_factory.mktemp("encoder"), **sizes)


@pytest.fixture
def train(encoder):
    def trained(kind, data, out="model", **options):
        usual = {"base": encoder, "epochs": 1, "learning_rate": 5e-3, "batch_size": 16, "device": "cpu"}
        return jawabu.train(kind, data, out=out, **usual | options)

    gc.freeze()  # the Trainer collects garbage, which takes longer than these runs
    yield trained
    gc.unfreeze()


@pytest.fixture(scope="session")
def assert_same_weights():
    import torch
    from safetensors.torch import load_file

    def weights(folder):
        files = sorted(Path(folder).rglob("model.safetensors"))
        assert files
        # A key's bias cancels in the softmax, so its gradient is rounding noise, which Adam magnifies.
        return [{name: one for name, one in load_file(file).items() if "key.bias" not in name} for file in files]

    def check(first, second, tolerance=0):
        torch.testing.assert_close(weights(first), weights(second), atol=tolerance, rtol=0)

    return check
