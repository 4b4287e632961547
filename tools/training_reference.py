"""Trains KiPT or KEPT in PyTorch, in fp32 and without dropout, on the batches that tools/training-run.js recorded.

    python tools/training_reference.py NAME_OR_FOLDER RUN_FOLDER

Reads run.json and start.safetensors in RUN_FOLDER. Writes reference.safetensors there, with each step's losses
(`loss.*`), each step's gradient norm (`norm`) and the first step's gradients before clipping (`gradient.*`). A run of
several steps also gets the last weights (`weight.*`).
"""

import argparse
import copy
import json
import math
from collections import Counter
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from paper_models import Kept, Kipt


def build(name, run, start):
    start = {key.removeprefix("prompt."): value for key, value in start.items()}
    if run["task"] == "kipt":
        return Kipt(name, run["settings"], start)
    return Kept(name, run["settings"], start, dict(run["labelWords"]))


def adamw(parameters, settings, steps):
    """Prompts have a rate and a decay of their own. Biases and norm gains do not decay."""
    groups = []
    for name, parameter in parameters.items():
        rate, decay = ("promptRate", "promptWeightDecay") if name.startswith("prompt.") else ("rate", "weightDecay")
        exempt = name.endswith(".bias") or "norm" in name.lower()
        groups.append({"params": [parameter], "lr": settings[rate], "weight_decay": 0 if exempt else settings[decay]})
    optimizer = torch.optim.AdamW(groups)
    warm = math.ceil(settings["warmup"] * steps)
    share = lambda done: (done + 1) / warm if done < warm else (steps - done) / max(steps - warm, 1)
    return optimizer, torch.optim.lr_scheduler.LambdaLR(optimizer, share)


def backward(model, batches):
    """Each batch of a step counts by its number of examples."""
    record = Counter()
    for batch in batches:
        share = len(batch) / sum(map(len, batches))
        losses = model(batch)
        total = sum(model.weights[name] * loss for name, loss in losses.items())
        (share * total).backward()
        record.update({name: share * loss.item() for name, loss in {**losses, "total": total}.items()})
    return record


def train(model, run):
    parameters = {name: parameter for name, parameter in model.named_parameters() if parameter.requires_grad}
    optimizer, schedule = adamw(parameters, run["settings"], len(run["steps"]))
    tensors, losses, norms = {}, [], []
    for batches in run["steps"]:
        optimizer.zero_grad()
        losses.append(backward(model, batches))
        if not norms:
            tensors |= {f"gradient.{name}": parameter.grad.clone() for name, parameter in parameters.items()}
        norms.append(torch.nn.utils.clip_grad_norm_(parameters.values(), run["settings"]["clip"]))
        optimizer.step()
        schedule.step()
    tensors |= {f"loss.{name}": torch.tensor([step[name] for step in losses]) for name in losses[0]}
    if len(losses) > 1:
        tensors |= {f"weight.{name}": parameter.data for name, parameter in parameters.items()}
    return tensors | {"norm": torch.stack(norms)}


def nudged(model):
    """A copy whose weights differ in their last bit or two."""
    twin = copy.deepcopy(model)
    for parameter in twin.parameters():
        parameter.data *= 1 + 1e-7 * torch.randn_like(parameter)
    return twin


def check_stable(tensors, twins, run):
    """Where a ReLU's input comes within rounding of zero, the result depends on the CPU and is no reference."""
    # A key's bias has no gradient but rounding error.
    names = [name for name in tensors if name.startswith(("loss.", "weight.")) and not name.endswith("key.bias")]
    for twin in twins:
        again = train(twin, run)
        spread, name = max(((again[name] - tensors[name]).abs().max().item(), name) for name in names)
        if spread > 3e-5:
            raise SystemExit(f"Rounding alone changes {name} by {spread:.0e}. Give this run another seed.")


def write_reference(name, folder):
    torch.manual_seed(0)
    run = json.loads((folder / "run.json").read_text())
    model = build(name, run, load_file(folder / "start.safetensors")).eval()
    twins = [nudged(model) for _ in range(8)] if len(run["steps"]) > 1 else []
    tensors = train(model, run)
    check_stable(tensors, twins, run)
    save_file(tensors, folder / "reference.safetensors")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name", help="the backbone: a hub name or a folder")
    parser.add_argument("folder", type=Path, help="the folder of the run")
    write_reference(**vars(parser.parse_args()))
