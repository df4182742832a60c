"""Shell commands that serve an export and call it."""

import json
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

SERVING_RELEASE = "2.21.0"


def serving_commands(export: Path, languages: Sequence[str]) -> list[str]:
    folder = export.resolve()
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", folder.name).strip("_-") or "model"
    # Docker reads --mount as a line of CSV.
    source = f"source={folder}"
    if re.search('[,"\n]', source):
        source = '"' + source.replace('"', '""') + '"'
    mount = f"type=bind,{source},target=/models/{name},readonly"
    ports = ["-p", "127.0.0.1:8500:8500", "-p", "127.0.0.1:8501:8501"]
    image = f"tensorflow/serving:{SERVING_RELEASE}"
    body = json.dumps({"instances": [{"text": "A dog runs.", "target_language": languages[-1]}]})
    return [
        shlex.join(["docker", "run", "--rm", *ports, "--mount", mount, "-e", f"MODEL_NAME={name}", image]),
        shlex.join(["curl", "-d", body, f"http://localhost:8501/v1/models/{name}:predict"]),
    ]
