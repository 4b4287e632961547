"""KiPT's training in tuned PyTorch, without padding."""

import math

import torch
import torch.nn.functional as F
from checkpoints import config_of, weights_of
from packed import attention, dropout, end_to_end, linear
from prompt import Prompt, stepper


def position_buckets(length, config, causal):
    """T5's bucket for each query and key."""
    count, farthest = config["relative_attention_num_buckets"], config.get("relative_attention_max_distance", 128)
    offset = torch.arange(length)[None] - torch.arange(length)[:, None]
    count, distance = (count, (-offset).clamp(min=0)) if causal else (count // 2, offset.abs())
    exact = count // 2
    far = exact + ((distance.clamp(min=1) / exact).log() / math.log(farthest / exact) * (count - exact)).long()
    buckets = torch.where(distance < exact, distance, far.clamp(max=count - 1))
    return buckets if causal else buckets + count * (offset > 0)


def trainer(job, bf16):
    config, settings, prompt = config_of(job), job["settings"], Prompt(job)
    full = settings["tune"] == "full"
    weights = {name: tensor.clone().requires_grad_(full) for name, tensor in weights_of(job).items()}
    if bf16 and not full:
        # Autocast would convert frozen weights anew at each step.
        weights |= {name: one.bfloat16() for name, one in weights.items() if ".block." in name and one.ndim == 2}
    update = stepper(weights.values(), prompt, settings, fused=True)
    width, heads, rate = config["d_model"], config["num_heads"], config["dropout_rate"]
    tied = config.get("tie_word_embeddings", True)

    def dense(name, x):
        return linear(x, weights[f"{name}.weight"])

    def norm(name, x):
        return F.rms_norm(x, [width], weights[f"{name}.weight"], config["layer_norm_epsilon"])

    def attend(name, x, lengths, source, source_lengths, bias=None):
        q, k, v = dense(f"{name}.q", x), dense(f"{name}.k", source), dense(f"{name}.v", source)
        # oneDNN compiles a bf16 product for each new shape, which costs more than these small products save.
        with torch.autocast("cpu", enabled=False):
            mixed = attention(q.float(), k.float(), v.float(), lengths, source_lengths, heads, rate, bias)
        return dense(f"{name}.o", mixed)

    def feed_forward(name, x):
        if f"{name}.wi.weight" in weights:
            inner = F.relu(dense(f"{name}.wi", x))
        else:
            inner = F.gelu(dense(f"{name}.wi_0", x), approximate="tanh") * dense(f"{name}.wi_1", x)
        return dense(f"{name}.wo", dropout(inner, rate))

    def stack(name, x, lengths, *source):
        causal, longest = name == "decoder", max(lengths)
        table = weights[f"{name}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        bias = F.embedding(position_buckets(longest, config, causal), table).permute(2, 0, 1).contiguous()
        if causal:
            bias = bias + torch.full((longest, longest), -1e9).triu(1)
        x = dropout(x, rate)
        for block in range(config.get("num_decoder_layers" if causal else "num_layers") or config["num_layers"]):
            first, second, third = (f"{name}.block.{block}.layer.{layer}" for layer in range(3))
            normed = norm(f"{first}.layer_norm", x)
            x = x + dropout(attend(f"{first}.SelfAttention", normed, lengths, normed, lengths, bias), rate)
            if source:
                normed = norm(f"{second}.layer_norm", x)
                x = x + dropout(attend(f"{second}.EncDecAttention", normed, lengths, *source), rate)
            last = third if source else second
            x = x + dropout(feed_forward(f"{last}.DenseReluDense", norm(f"{last}.layer_norm", x)), rate)
        return dropout(norm(f"{name}.final_layer_norm", x), rate)

    def step(batch):
        table = weights["shared.weight"]
        sources, targets = [one["ids"] for one in batch], [one["target"] for one in batch]
        source_lengths, target_lengths = list(map(len, sources)), list(map(len, targets))
        knowledge = end_to_end([at < one["knowledge"] for at in range(len(one["ids"]))] for one in batch).bool()
        shifted = end_to_end([config["decoder_start_token_id"], *target[:-1]] for target in targets)
        with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
            source = stack("encoder", prompt.embed(table, end_to_end(sources), knowledge), source_lengths)
            states = stack("decoder", F.embedding(shifted, table), target_lengths, source, source_lengths)
            scores = linear(states * width**-0.5, table) if tied else dense("lm_head", states)
            loss = F.cross_entropy(scores, end_to_end(targets))
        loss.backward()
        update()
        return loss.item()

    return step
