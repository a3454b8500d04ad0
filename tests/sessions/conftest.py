import pytest

from tests.providers.servers import Server
from tests.sessions.support import solver


@pytest.fixture
def server():
    """A stand-in model that solves an easy task in ten turns."""
    with Server(solver) as running:
        yield running
