"""Runs of formats 1 and 2 have no digests of their files, only a report of what cleaning made of them."""

from typing import Any

from tf_mumt.config.data import DataConfig

_KINDS = ("monolingual", "parallel", "synthetic")


def reads_the_same(then: dict[str, Any], now: dict[str, Any]) -> bool:
    """Of two reports. If not, the cause may lie in the files, or in how they are read and cleaned."""

    def kept(report: dict[str, Any]) -> list[Any]:
        return [
            {name: each["fingerprint"] for name, each in _corpora(report).items()},
            report.get("dictionaries"),
        ]

    return kept(then) == kept(now)


def certain_changes(then: dict[str, Any], now: dict[str, Any], data: DataConfig) -> list[str]:
    """Every release counts the same lines in a plain file, so another count means another file."""
    plain = {each["file"] for each in now["files"] if each["format"] == "text"}
    split = {
        tag for tag, entries in data.monolingual.items() if any(each.split_sentences for each in entries)
    }
    old = _corpora(then)
    return [
        f"{', '.join(new['files'][:4])} had {old[name]['read']:,} lines, not {new['read']:,}"
        for name, new in _corpora(now).items()
        if name in old and name not in split and plain.issuperset(new["files"])
        if new["read"] != old[name]["read"]
    ]


def _corpora(report: dict[str, Any]) -> dict[str, Any]:
    return {name: corpus for kind in _KINDS for name, corpus in report.get(kind, {}).items()}
