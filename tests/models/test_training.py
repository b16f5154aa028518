import numpy as np
import pytest
from click.testing import CliRunner

from support.rendered import frame
from veingate import Recognizer
from veingate.recognition.bundle import Bundle, shipped_path

torch = pytest.importorskip("torch", reason="training needs the extra `train`")

from veingate_models.describer.lessons import DescriberLessons  # noqa: E402
from veingate_models.describer.loss import describer_loss  # noqa: E402
from veingate_models.describer.network import DenseDescriber  # noqa: E402
from veingate_models.locator.lessons import LocatorLessons  # noqa: E402
from veingate_models.locator.loss import locator_loss  # noqa: E402
from veingate_models.locator.network import LightHRNet  # noqa: E402
from veingate_models.rebuild import rebuild  # noqa: E402
from veingate_models.training import train  # noqa: E402


def loss_on(network, lessons, loss_of):
    pictures, *labels = map(torch.from_numpy, lessons(np.random.default_rng(99)))
    return loss_of(network.train()(pictures), *labels).item()


@pytest.mark.parametrize("kind", ["locator", "palm", "finger"])
def test_each_network_learns(kind, tmp_path):
    torch.manual_seed(0)
    if kind == "locator":
        parts = LightHRNet(), LocatorLessons(0, 30, batch=8), locator_loss
    else:
        parts = DenseDescriber(), DescriberLessons(kind, 0, 24, batch=6), describer_loss
    before = loss_on(*parts)
    train(*parts, steps=80, rate=2e-2, seed=0, checkpoint=tmp_path / "run.pt")
    assert loss_on(*parts) < 0.9 * before


def test_a_resumed_run_ends_where_a_whole_one_does(tmp_path):
    def run(name, stop_after=None):
        torch.manual_seed(0)
        network, steps_left = torch.nn.Conv2d(1, 1, 1), [stop_after or 10**6]

        def batches(rng):
            steps_left[0] -= 1
            if not steps_left[0]:
                raise KeyboardInterrupt
            return [rng.random((2, 1, 2, 2), np.float32)]

        train(network, batches, torch.std, steps=300, rate=0.01, seed=0, checkpoint=tmp_path / name)
        return network.weight.item(), 10**6 - steps_left[0]

    with pytest.raises(KeyboardInterrupt):
        run("resumed.pt", stop_after=270)
    assert run("resumed.pt") == (run("whole.pt")[0], 50)


def test_rebuild_writes_a_bundle_that_a_door_can_run(tmp_path):
    arguments = ["finger", "--runs", str(tmp_path), "--steps", "2", "--hands", "16"]
    assert CliRunner().invoke(rebuild, arguments, catch_exceptions=False).exit_code == 0
    rebuilt = Recognizer("finger", model=tmp_path / "finger")
    assert rebuilt.extract(frame("finger", 0, 0)).kind != Bundle.open(shipped_path("finger")).kind
