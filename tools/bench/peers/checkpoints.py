"""The files of the backbone that a job names."""

import json
from pathlib import Path


def folder_of(job):
    name, revision = job["model"]["backbone"], job["model"].get("revision")
    if revision is None:
        return Path(name)
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(name, "config.json", revision=revision)).parent


def config_of(job):
    return json.loads((folder_of(job) / "config.json").read_text(encoding="utf-8"))


def weights_of(job):
    from safetensors.torch import load_file

    files = sorted(folder_of(job).glob("*.safetensors"))
    parts = [load_file(file) for file in files if file.name.startswith("model")]
    return {name: tensor.float() for part in parts for name, tensor in part.items()}
