"""The fastest PyTorch ops that we found for training on a CPU, on sequences that lie end to end without padding."""

import numpy as np
import torch
import torch.nn.functional as F

generator = np.random.SFC64(0)


def product(x, weight, bias=None):
    return torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")


class OneDnnLinear(torch.autograd.Function):
    """PyTorch gives fp32 products to MKL, which on an AMD Zen 5 has half the speed of oneDNN."""

    @staticmethod
    def forward(context, x, weight, bias):
        context.save_for_backward(x if weight.requires_grad else None, weight)
        return product(x, weight, bias)

    @staticmethod
    def backward(context, gradient):
        x, weight = context.saved_tensors
        wanted = context.needs_input_grad
        return (
            product(gradient, weight.T) if wanted[0] else None,
            product(gradient.T, x.T) if wanted[1] else None,
            gradient.sum(0) if wanted[2] else None,
        )


def linear(x, weight, bias=None):
    if torch.is_autocast_enabled("cpu") or not torch.backends.mkldnn.is_available():
        return F.linear(x, weight, bias)
    return OneDnnLinear.apply(x, weight, bias)


def keep_mask(x, rate):
    """1 where an element stays. Sixteen random bits an element are far cheaper than PyTorch's own draw."""
    bits = generator.random_raw(-(-x.numel() // 4)).view(np.uint16)[: x.numel()]
    return torch.from_numpy((bits >= round(rate * 2**16)).view(np.uint8)).view(x.shape)


def dropout(x, rate):
    return x * keep_mask(x, rate).to(x.dtype).mul_(1 / (1 - rate))


def attention(q, k, v, query_lengths, key_lengths, heads, rate, bias=None):
    """Attends within each sequence. `q` is scaled already, and `bias` is [heads, longest query, longest key]."""

    def parts(x, lengths):
        return [part.transpose(0, 1) for part in x.unflatten(1, (heads, -1)).split(lengths)]

    mixed = []
    for query, key, value in zip(parts(q, query_lengths), parts(k, key_lengths), parts(v, key_lengths)):
        scores = query @ key.mT
        if bias is not None:
            scores = scores + bias[:, : scores.shape[1], : scores.shape[2]]
        mixed.append((dropout(scores.softmax(-1), rate) @ value).transpose(0, 1))
    return torch.cat(mixed).flatten(1)


def end_to_end(lists):
    return torch.tensor([item for one in lists for item in one], dtype=torch.long)
