"""This process's place among the workers that TF_CONFIG describes."""

import json
import os
from typing import NamedTuple

from tf_mumt.errors import ConfigError


class Cluster(NamedTuple):
    worker: int = 0
    workers: int = 1

    @property
    def is_chief(self) -> bool:
        return self.worker == 0


def find_cluster() -> Cluster:
    try:
        described = json.loads(os.environ.get("TF_CONFIG") or "{}")
        if not described:
            return Cluster()
        jobs, task = described["cluster"], described["task"]
        members = [(job, index) for job in ("chief", "worker") for index in range(len(jobs.get(job, ())))]
        if set(jobs) - {"chief", "worker"} or not all(isinstance(hosts, list) for hosts in jobs.values()):
            raise ValueError("only lists of chief and worker addresses are supported")
        if (task["type"], task["index"]) not in members:
            raise ValueError("its task is not in its cluster")
        return Cluster(members.index((task["type"], task["index"])), len(members))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ConfigError(
            f"TF_CONFIG cannot be used ({error}). It should look like "
            '{"cluster": {"worker": ["a:2222", "b:2222"]}, "task": {"type": "worker", "index": 0}}.'
        ) from None
