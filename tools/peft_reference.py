"""Trains adapters with PEFT, and scores a cloze with any PEFT adapter.

    python tools/peft_reference.py train OUT BACKBONE...     # OUT/NAME-METHOD/, with its scores in reference.json
    python tools/peft_reference.py score ADAPTER...          # prints the scores of each

The committed fixtures come from:

    python tools/peft_reference.py train packages/core/test/fixtures/peft packages/backbones/test/fixtures/{roberta,t5}
"""

import json
import sys
from pathlib import Path

import torch
from peft import LoraConfig, PeftConfig, PeftModel, PromptEncoderConfig, PromptTuningConfig, get_peft_model
from transformers import AutoConfig, AutoModelForMaskedLM, AutoModelForSeq2SeqLM, AutoTokenizer

TEXTS = ["Rebels shelled the port.", "The teacher died after the dam burst and the water rose.", "Yes"]
WORDS = ["shelled", "died", "teacher"]


def load(name):
    is_t5 = AutoConfig.from_pretrained(name).is_encoder_decoder
    loader = AutoModelForSeq2SeqLM if is_t5 else AutoModelForMaskedLM
    return loader.from_pretrained(name, dtype=torch.float32).eval(), AutoTokenizer.from_pretrained(name)


def cloze(model, tokenizer, text, lead=0):
    """The log-probability of each word at a mask after the text. `lead` is the number of rows for a prefix."""
    is_t5 = model.config.is_encoder_decoder
    mask = tokenizer.convert_tokens_to_ids("<extra_id_0>") if is_t5 else tokenizer.mask_token_id
    *body, end = tokenizer(text).input_ids
    ids = torch.tensor([[end] * lead + body + [mask, end]])
    if is_t5:
        target = torch.tensor([[model.config.decoder_start_token_id, mask]])
        source = {"encoder_outputs": (model.encoder(ids)[0][:, lead:],)} if lead else {"input_ids": ids}
        logits = model(**source, decoder_input_ids=target).logits[0, -1]
    elif lead:
        first = 0 if model.config.model_type == "bert" else model.config.pad_token_id + 1
        positions = (torch.arange(ids.shape[1]) - lead).clamp(min=0) + first
        # Without a mask, transformers takes repeated positions for the starts of packed sequences.
        logits = model(ids, torch.ones_like(ids), position_ids=positions[None]).logits[0, -2]
    else:
        logits = model(input_ids=ids).logits[0, -2]
    words = [tokenizer(f" {word}", add_special_tokens=False).input_ids for word in WORDS]
    return torch.stack([logits[word].mean() for word in words]).log_softmax(0)


@torch.no_grad()
def scored(model, tokenizer, lead=0):
    model.eval()
    return {"texts": TEXTS, "words": WORDS, "scores": [cloze(model, tokenizer, text, lead).tolist() for text in TEXTS]}


def write(folder, reference):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "reference.json").write_text(json.dumps(reference) + "\n")


def with_prefix(name, length=3):
    """A prefix in the encoder, which PEFT lacks for T5: spare tokens whose keys and values are overwritten."""
    model, tokenizer = load(name)
    encoder = model.encoder if model.config.is_encoder_decoder else model
    rows = []
    for path, module in encoder.named_modules():
        if path.endswith((".key", ".value", ".k", ".v")):
            rows.append(own := torch.randn(length, module.out_features).round(decimals=1))
            module.register_forward_hook(lambda _, __, out, own=own: torch.cat([own[None], out[:, length:]], 1))
    prefix = [[round(value, 1) for value in own.flatten().tolist()] for own in rows]
    return {**scored(model, tokenizer, length), "length": length, "prefix": prefix}


def train(out, *backbones):
    for name in backbones:
        is_t5 = AutoConfig.from_pretrained(name).is_encoder_decoder
        task = {"task_type": "SEQ_2_SEQ_LM" if is_t5 else "FEATURE_EXTRACTION"}
        targets = ["q", "v", "wo"] if is_t5 else ["query", "value", "dense"]
        lstm = {"encoder_reparameterization_type": "LSTM", "encoder_hidden_size": 8}
        methods = {
            "prompt": PromptTuningConfig(num_virtual_tokens=4, **task),
            "p-tuning": PromptEncoderConfig(num_virtual_tokens=3, **lstm, **task),
            "lora": LoraConfig(r=2, lora_alpha=6, use_rslora=is_t5, target_modules=targets, **task),
        }
        for method, config in methods.items():
            torch.manual_seed(0)
            base, tokenizer = load(name)
            model = get_peft_model(base, config)
            rate = 0.3 / base.config.hidden_size
            optimizer = torch.optim.Adam([p for p in model.parameters() if p.requires_grad], rate)
            for label, text in enumerate(TEXTS):
                (-cloze(model, tokenizer, text)[label]).backward()
                optimizer.step()
                optimizer.zero_grad()
            folder = Path(out, f"{Path(name).name}-{method}")
            model.save_pretrained(folder, save_embedding_layers=False)
            (folder / "README.md").unlink(missing_ok=True)
            write(folder, scored(model, tokenizer))
        write(Path(out, f"{Path(name).name}-prefix"), with_prefix(name))


def score(*adapters):
    results = []
    for adapter in adapters:
        base, tokenizer = load(PeftConfig.from_pretrained(adapter).base_model_name_or_path)
        results.append(scored(PeftModel.from_pretrained(base, adapter), tokenizer))
    print(json.dumps(results))


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in ("train", "score"):
        sys.exit(__doc__)
    torch.set_num_threads(1)
    {"train": train, "score": score}[sys.argv[1]](*sys.argv[2:])
