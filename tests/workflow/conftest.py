import pytest

from tests.workflow.project import Project


@pytest.fixture
def project(tmp_path):
    """An unbuilt copy of the project, in a folder with spaces in its name."""
    return Project.create(tmp_path / "my study")
