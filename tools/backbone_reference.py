"""Writes what transformers computes on a checkpoint, in fp32 and without dropout, for the parity tests.

    python tools/backbone_reference.py NAME_OR_FOLDER OUT.json
"""

import argparse
import json
from pathlib import Path

import torch
from transformers import AutoConfig, AutoModelForMaskedLM, AutoModelForSeq2SeqLM, AutoTokenizer

TEXTS = [
    "Yes",
    "Rebels shelled the port at dawn.",
    "translate English to German: The bridge was closed for 3 days, wasn't it?",
    "🚒 Crews evacuated Győr (north)  and the café;\n工厂 stayed open. ",
    # Long enough to pass T5's last bucket of distances, and short enough for 512 positions of a tiny vocabulary.
    "summarize: The river rose for three days before the dam burst, and by Monday morning the water had reached the "
    "station, the school and most of the houses in the lower town. Crews evacuated nine hundred people in boats, "
    "while the army brought food and medicine to the villages in the hills. Two workers were injured when a wall "
    "fell, but nobody died. The mayor, who was elected in the spring, met the families on Tuesday and announced an "
    "investigation of the company that built the dam. Police arrested its director at the end of the week, and the "
    "court charged him with fraud. His brother, a teacher in the city, said that he had known nothing about it. When "
    "the water was gone, the people of the town came back, opened their doors and started to clean the streets.",
]


def spread(size, count):
    """Up to `count` indices below `size`, evenly apart, with the first and the last."""
    return sorted(set(torch.linspace(0, size - 1, count).round().long().tolist()))


def sample(logits):
    vocabulary = spread(logits.shape[1], 64)
    scores = [[round(score, 6) for score in row] for row in logits[:, vocabulary].tolist()]
    return {"vocabulary": vocabulary, "scores": scores}


def encoder_case(model, ids):
    rows = spread(len(ids), 5)
    return {"rows": rows, **sample(model(torch.tensor([ids])).logits[0, rows])}


def t5_case(model, ids):
    inputs = torch.tensor([ids])
    output = model.generate(inputs, max_new_tokens=20, do_sample=False, num_beams=1)
    logits = model(inputs, decoder_input_ids=output[:, :-1]).logits[0]
    return {"greedy": output[0, 1:].tolist(), **sample(logits)}


@torch.no_grad()
def write_reference(name, out):
    is_t5 = AutoConfig.from_pretrained(name).is_encoder_decoder
    loader, case = (AutoModelForSeq2SeqLM, t5_case) if is_t5 else (AutoModelForMaskedLM, encoder_case)
    model = loader.from_pretrained(name, dtype=torch.float32, attn_implementation="eager").eval()
    encoded = AutoTokenizer.from_pretrained(name)(TEXTS).input_ids
    cases = [{"text": text, "ids": ids, **case(model, ids)} for text, ids in zip(TEXTS, encoded)]
    Path(out).write_text(json.dumps({"cases": cases}, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name", help="a hub name or a folder")
    parser.add_argument("out", help="the JSON file to write")
    write_reference(**vars(parser.parse_args()))
