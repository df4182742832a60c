"""Where the time of one of speed.py's jobs goes, by kind of op, on one core."""

import argparse
import os
import tempfile
import time
from collections import Counter
from pathlib import Path

os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])

import speed_ours  # noqa: E402, I001 (it imports TensorFlow quietly)
import tensorflow as tf  # noqa: E402
from speed_job import SHAPES, Job  # noqa: E402
from tensorflow.tsl.profiler.protobuf.xplane_pb2 import XSpace  # noqa: E402

from tf_mumt.runs.folder import RunFolder  # noqa: E402

JOBS = {
    "training": lambda job, precision: speed_ours.training(job, precision, 512, 1),
    "em": lambda job, precision: speed_ours.training(job, precision, 512, 1, em=True),
    "greedy": lambda job, _: speed_ours.bulk(job, 1, 64),
    "beam": lambda job, _: speed_ours.bulk(job, 4, 64),
    "sentence": lambda job, _: speed_ours.one_sentence(job),
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("run", type=RunFolder.open)
parser.add_argument("data", type=Path)
parser.add_argument("job", choices=JOBS)
parser.add_argument("--shape", choices=SHAPES, default="default")
parser.add_argument("--precision", default="float32")
parser.add_argument("--rows", type=int, default=15)
parser.add_argument("--names", action="store_true", help="a row for each op, not each kind")
arguments = parser.parse_args()

with tempfile.TemporaryDirectory() as scratch:
    job = Job.of(arguments.run, arguments.data, SHAPES[arguments.shape], 128, Path(scratch))
    work = JOBS[arguments.job](job, arguments.precision)
    seconds = []
    for _ in range(20):
        began = time.perf_counter()
        tokens = work()
        seconds.append(time.perf_counter() - began)
    with tf.profiler.experimental.Profile(scratch, tf.profiler.experimental.ProfilerOptions(3)):
        work()
    space = XSpace.FromString(next(Path(scratch).rglob("*.xplane.pb")).read_bytes())

millis, calls = Counter(), Counter()
for plane in space.planes:
    for event in (event for line in plane.lines for event in line.events):
        name = plane.event_metadata[event.metadata_id].name
        if name.count(":") == 1 and " " not in name and "Call" not in name.partition(":")[2]:
            key = name if arguments.names else name.partition(":")[2]
            millis[key] += event.duration_ps / 1e9
            calls[key] += 1
typical = sorted(seconds)[10]
print(
    f"{typical * 1e3:.2f} ms, {tokens / typical:,.0f} tokens/s; {calls.total():,} ops, {millis.total():.2f} ms in them"
)
for key, spent in millis.most_common(arguments.rows):
    print(f"{spent / millis.total():6.1%} {spent:7.2f} ms {calls[key]:6,} × {key}")
