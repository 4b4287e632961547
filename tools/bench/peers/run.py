"""Runs one peer on the jobs that our side left in some folders: run.py convert|answer|time|time-bf16 PEER FOLDER...

A peer is a module with `trainer(job, bf16)`, which returns a step, or `predictor(job)`, which returns a function from a
job to its answers. It may have `convert(job)`, and `warm_up_batch` or `warm_up_job` to shorten its warm-up.
OMP_NUM_THREADS gives the threads.
"""

import importlib
import json
import os
import resource
import sys
import time
from pathlib import Path

# Our side has fetched the models already.
os.environ.update(HF_HUB_OFFLINE="1", ORT_DISABLE_TELEMETRY="1")
os.environ.update(HF_HUB_DISABLE_PROGRESS_BARS="1", TRANSFORMERS_VERBOSITY="error")


def read_job(folder):
    job = json.loads((Path(folder) / "job.json").read_text(encoding="utf-8"))
    return {**job, "folder": Path(folder), "threads": int(os.environ["OMP_NUM_THREADS"])}


def timed(work, inputs):
    """The seconds and the result for each input after the first, which is the warm-up."""
    times, results = [], []
    for one in inputs:
        start = time.perf_counter()
        results.append(work(one))
        times.append(time.perf_counter() - start)
    return times[1:], results[1:]


def time_training(peer, job, bf16):
    first, *rest = job["batches"]
    warm_up = getattr(peer, "warm_up_batch", lambda batch: batch)(first)
    times, losses = timed(peer.trainer(job, bf16), [warm_up, *rest])
    return {"times": times, "losses": losses}


def time_prediction(peer, predict, job):
    warm_up = getattr(peer, "warm_up_job", lambda job: job)(job)
    times, answers = timed(predict, [warm_up] + [job] * job["repeats"])
    count = len(job["sentences"]) if job.get("alone") else 1
    return {"times": [seconds / count for seconds in times], "answers": answers[-1]}


def has_bf16():
    import torch

    return torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported()


def measure(peer, jobs, bf16):
    if bf16 and not has_bf16():
        return []
    if "batches" in jobs[0]:
        results = [time_training(peer, job, bf16) for job in jobs]
    else:
        predict = peer.predictor(jobs[0])
        results = [time_prediction(peer, predict, job) for job in jobs]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return [{**result, "peakBytes": peak} for result in results]


def main(verb, name, *folders):
    peer = importlib.import_module(name)
    jobs = [read_job(folder) for folder in folders]
    if verb == "convert":
        peer.convert(jobs[0])
    elif verb == "answer":
        print(json.dumps(peer.predictor(jobs[0])(jobs[0])), flush=True)
    else:
        print(json.dumps(measure(peer, jobs, bf16=verb == "time-bf16")))


if __name__ == "__main__":
    main(*sys.argv[1:])
