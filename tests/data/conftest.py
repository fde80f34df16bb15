import pandas as pd
import pytest

from crimetrics.data.loading import load


@pytest.fixture
def write(tmp_path):
    """Saves text or bytes as a file, and gives its path."""

    def save(content, name="people.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture(scope="session")
def column():
    """Makes the column "x" from its cells."""

    def make(cells, name="x", **options):
        return load(pd.DataFrame({name: cells}), {"score": name}, **options).one("score")

    return make


@pytest.fixture
def labelled(tmp_path):
    """Makes the column "x" of an SPSS file from its codes and their labels."""

    def make(codes, labels, **options):
        import pyreadstat

        path = tmp_path / "labelled.sav"
        pyreadstat.write_sav(pd.DataFrame({"x": codes}), path, variable_value_labels={"x": labels})
        return load(path, {"score": "x"}, **options).one("score")

    return make
