"""KEPT's training in tuned PyTorch: no padding, and the last layer and the heads only where they are read."""

from itertools import accumulate

import torch
import torch.nn.functional as F
from checkpoints import config_of, weights_of
from packed import attention, dropout, end_to_end, linear
from prompt import Prompt, relation_losses, stepper

WORDS = "roberta.embeddings.word_embeddings.weight"


def trainer(job, bf16):
    config, settings, prompt = config_of(job), job["settings"], Prompt(job)
    weights = {name: tensor.clone().requires_grad_() for name, tensor in weights_of(job).items()}
    update = stepper(weights.values(), prompt, settings, fused=True)
    width, heads, layers = config["hidden_size"], config["num_attention_heads"], config["num_hidden_layers"]

    def dense(name, x):
        return linear(x, weights[f"{name}.weight"], weights[f"{name}.bias"])

    def norm(name, x):
        return F.layer_norm(x, [width], weights[f"{name}.weight"], weights[f"{name}.bias"], config["layer_norm_eps"])

    def add_and_norm(name, x, residual):
        return norm(f"{name}.LayerNorm", residual + dropout(dense(f"{name}.dense", x), config["hidden_dropout_prob"]))

    def encode(prompts):
        lengths = [len(one["ids"]) for one in prompts]
        starts = accumulate(lengths, initial=0)
        read = end_to_end([start + at for at in one["read"]] for one, start in zip(prompts, starts))
        positions = end_to_end(map(range, lengths)) + config["pad_token_id"] + 1
        x = prompt.embed(weights[WORDS], end_to_end(one["ids"] for one in prompts))
        x = x + F.embedding(positions, weights["roberta.embeddings.position_embeddings.weight"])
        x = x + weights["roberta.embeddings.token_type_embeddings.weight"][0]
        x = dropout(norm("roberta.embeddings.LayerNorm", x), config["hidden_dropout_prob"])
        for layer in range(layers):
            name, last = f"roberta.encoder.layer.{layer}", layer == layers - 1
            wanted, counts = (x[read], [len(one["read"]) for one in prompts]) if last else (x, lengths)
            q = dense(f"{name}.attention.self.query", wanted) * (width // heads) ** -0.5
            k, v = (dense(f"{name}.attention.self.{part}", x) for part in ["key", "value"])
            mixed = attention(q, k, v, counts, lengths, heads, config["attention_probs_dropout_prob"])
            x = add_and_norm(f"{name}.attention.output", mixed, wanted)
            x = add_and_norm(f"{name}.output", F.gelu(dense(f"{name}.intermediate.dense", x)), x)
        return x

    def step(batch):
        count = len(batch["asked"])
        with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
            states = encode(batch["asked"] + [one for one in batch["masked"] if one["read"]])
            projected = norm("lm_head.layer_norm", F.gelu(dense("lm_head.dense", states)))
            scores = prompt.linear("verbalizer", projected[:count])
            loss = relation_losses(scores, states[:count], batch["labels"], settings)
            words = linear(projected[count:], weights[WORDS], weights["lm_head.bias"])
            hidden = end_to_end(one["hidden"] for one in batch["masked"])
            loss = loss + settings["triggerWeight"] * F.cross_entropy(words, hidden)
        loss.backward()
        update()
        return loss.item()

    return step
