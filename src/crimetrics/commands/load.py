"""Opening a saved instrument from Python."""

from typing import TYPE_CHECKING

from crimetrics.commands.options import FilePath

if TYPE_CHECKING:
    from crimetrics.scoring.instrument import Instrument


def load(path: FilePath) -> "Instrument":
    """Open a model file, or an instrument written in TOML. Its `predict(frame)` gives each row's risk.

    Args:
        path: A `model.crimetrics` that `weigh`, `compare` or `update` wrote, or a `.toml` file.
    """
    from crimetrics.instruments.opening import open_instrument

    return open_instrument(path)
