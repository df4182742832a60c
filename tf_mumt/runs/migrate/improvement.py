"""The records of older improved runs."""

from typing import Any


def upgraded_improvement(record: dict[str, Any]) -> dict[str, Any]:
    """In format 1 the network was tuned after the phrases. Until that ended, best.npz kept the old weights."""
    if record["format"] == 1:
        return record | {"finished": record.get("finished") or record.get("has_phrases", False)}
    return record
