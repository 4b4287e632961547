"""Runs an exported model as a Python user would, with its own files, onnxruntime and tokenizers alone.

    python export_reference.py FOLDER < inputs.json

For KEPT an input is an example, and the result is each pair's probabilities. For KiPT an input has the fields of the
prompt, the tokens that were written and those allowed in each place, and the result is each token's probability.
"""

import json
import re
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from tokenizers import Tokenizer

folder = Path(sys.argv[1])
about = json.loads((folder / "description.json").read_text(encoding="utf-8"))
tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))


def session(name):
    onnx.checker.check_model(folder / name, full_check=True)
    return onnxruntime.InferenceSession(folder / name)


def prompt(fields):
    """The id and the field id of each token."""
    tokens, text, owners = [], "", []
    for part in about["template"]:
        content = fields[part["field"]] if "field" in part else part.get("text", [part])
        for piece in content if isinstance(content, list) else [content]:
            if isinstance(piece, str):
                text += piece
                owners += [part.get("fieldId", 0)] * len(piece)
                continue
            encoded = tokenizer.encode(text.rstrip())
            tokens += [(token, owners[max(start, end - 1)]) for token, (start, end) in zip(encoded.ids, encoded.offsets)]
            tokens += [(token, 0) for token in piece.get("ids") or [about["tokens"][piece["token"]]]]
            text, owners = "", []
    return tokens


def grid(rows, filler=0):
    longest = max(map(len, rows))
    return np.array([row + [filler] * (longest - len(row)) for row in rows], np.int32)


def feeds(model, all_fields):
    prompts = [prompt(fields) for fields in all_fields]
    known = {
        "input_ids": grid([[token for token, _ in one] for one in prompts], about["padId"]),
        "attention_mask": grid([[1] * len(one) for one in prompts]),
        "field_ids": grid([[field for _, field in one] for one in prompts]),
    }
    return {port.name: known[port.name] for port in model.get_inputs()}


def kept_fields(example, pair):
    speakers = list(dict.fromkeys(turn["speaker"] for turn in example["turns"]))
    named = speakers if about["settings"]["shared"] else [pair["head"], pair["tail"]]
    cast = {name: {"token": f"S{i + 1}"} for i, name in enumerate(named) if name in speakers}
    text = " ".join(f"{turn['speaker']}: {turn['text']}" for turn in example["turns"])
    pieces = re.split(rf"\b({'|'.join(map(re.escape, cast))})\b", text) if cast else [text]
    arguments = {side: [cast.get(pair[side], pair[side])] for side in ("head", "tail")}
    return {"dialogue": [cast.get(piece, piece) for piece in pieces], **arguments}


def kept(examples):
    model = session("model.onnx")
    [rows] = model.run(None, feeds(model, [kept_fields(one, pair) for one in examples for pair in one["pairs"]]))
    return [dict(zip(about["labels"], row.tolist())) for row in rows]


def kipt(inputs):
    encoder, decoder = session("encoder.onnx"), session("decoder.onnx")
    source = feeds(encoder, inputs)
    [states] = encoder.run(None, source)
    written = grid([[about["startId"], *one["tokens"]] for one in inputs])
    given = {"decoder_input_ids": written, "encoder_states": states, "attention_mask": source["attention_mask"]}
    [logits] = decoder.run(None, given)
    return [
        [
            float(1 / np.exp(scores[allowed] - scores[token]).sum())
            for scores, token, allowed in zip(row, one["tokens"], one["allowed"])
        ]
        for row, one in zip(logits, inputs)
    ]


assert [token for token, _ in prompt(about["example"]["fields"])] == about["example"]["input_ids"]
print(json.dumps({"kept": kept, "kipt": kipt}[about["task"]](json.load(sys.stdin))))
