import pytest

from tests.workloads.table import Table


@pytest.fixture
def table():
    return Table()
