import pytest

pytest.importorskip("torch")
pytest.importorskip("h5py")
pytest.importorskip("neuralop")
pytestmark = pytest.mark.slow

import torch

from pdecore.solvers.methods import ARCHITECTURES
from pdecore.solvers.models.building import build_network
from pdecore.solvers.models.gnot import LinearAttention
from pdecore.solvers.models.graphs import GraphAttention, closest, coarsen
from pdecore.solvers.models.layers import Points

torch.set_num_threads(1)


def network(name, scale="small"):
    torch.manual_seed(0)
    return build_network(name, ARCHITECTURES[name][scale], inputs=3, outputs=1, dimensions=2)


def points(places, grid_shape=None):
    places = places.expand(2, -1, -1)
    return Points(torch.cat([places, torch.randn(*places.shape[:2], 1)], -1), places, grid_shape)


GRID = torch.cartesian_prod(*2 * [torch.linspace(-1.5, 1.5, 4)])


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_each_architecture_overfits_a_batch_of_noise(name):
    model, batch, target = network(name), points(GRID, (4, 4)), torch.randn(2, 16, 1)
    optimiser = torch.optim.Adam(model.parameters(), 2e-3, foreach=True)
    for _ in range(600):
        loss = (model(batch) - target).square().mean()
        if loss < 0.01 * target.var():
            break
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    assert loss < 0.01 * target.var()


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_at_the_paper_size_every_weight_has_a_gradient(name):
    model = network(name, "paper")
    output = model(points(GRID, (4, 4)))
    output.square().sum().backward()
    assert output.shape == (2, 16, 1)
    assert all(weight.grad.isfinite().all() for weight in model.parameters())


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_a_prediction_is_repeatable_and_ignores_the_rest_of_its_batch(name):
    model, batch = network(name).eval(), points(GRID, (4, 4))
    alone = Points(batch.features[1:], batch.coordinates[1:], (4, 4))
    torch.testing.assert_close(model(batch)[1:], model(alone), atol=1e-4, rtol=1e-3)


def test_linear_attention_equals_its_quadratic_form():
    torch.manual_seed(0)
    layer, x, z = LinearAttention(4, 1), torch.randn(1, 5, 4), torch.randn(1, 7, 4)
    query = layer.query(x).softmax(-1)
    weights = query @ layer.key(z).softmax(-1).mT
    expected = layer.output(query + weights / weights.sum(-1, keepdim=True) @ layer.value(z))
    torch.testing.assert_close(layer(x, z), expected)


def test_graph_attention_equals_a_loop_over_nodes():
    torch.manual_seed(0)
    layer, x = GraphAttention(4, 2), torch.randn(1, 4, 4)
    nodes, links = torch.tensor([[3, 1, 0]]), torch.tensor([[[0, 1], [1, 2], [2, 1]]])
    output = layer(x, nodes, links)[0]
    for node, others in {3: [3, 1], 1: [1, 0], 0: [0, 1], 2: [2]}.items():
        sent = layer.sender(x[0, others]).view(-1, 2, 4)
        both = torch.nn.functional.leaky_relu(layer.receiver(x[0, node]).view(2, 4) + sent, 0.2)
        weights = (both * layer.direction).sum(-1, keepdim=True).softmax(0)
        torch.testing.assert_close(output[node], (weights * sent).sum(0).mean(0))


def test_sampling_takes_the_farthest_point_and_links_the_nearest():
    line = torch.arange(13.0)[None, :, None]
    assert coarsen(line).kept.tolist() == [[0, 12, 6]]
    assert closest(torch.cdist(line, line), 2)[0, 0].tolist() == [0, 1, 2]
