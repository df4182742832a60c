"""Which engine did best in each direction, on held-out text. `--engine auto` follows it."""

from collections.abc import Iterable

from tf_mumt.atomic import write_json
from tf_mumt.errors import ModelError
from tf_mumt.runs.folder import RunFolder

ENGINES_FORMAT = 1


def write_engines(run: RunFolder, network_directions: Iterable[tuple[str, str]]) -> None:
    """The (source, target) pairs where the network did best. The phrases take all others."""
    write_json(run.engines, {"format": ENGINES_FORMAT, "network": sorted(network_directions)})


def read_engines(run: RunFolder) -> frozenset[tuple[str, str]]:
    """The network's directions: none, until training has compared the engines."""
    if not run.engines.exists():
        return frozenset()
    record = run.read_json(run.engines)
    try:
        if record["format"] > ENGINES_FORMAT:
            raise ModelError(
                f"{run.engines} has format {record['format']}, from a later tf-mumt. Upgrade to open it.",
                file=run.engines,
            )
        if not all(isinstance(direction, list) for direction in record["network"]):
            raise TypeError
        return frozenset((source, target) for source, target in record["network"])
    except (KeyError, TypeError, ValueError):
        raise ModelError(
            f"{run.engines} is damaged: it does not list directions. "
            "Delete it to translate with phrases in every direction.",
            file=run.engines,
        ) from None
