import torch


def padded(lists, filler):
    """The lists as one tensor, filled up to the longest, and the mask of what is no filler."""
    rows = torch.nn.utils.rnn.pad_sequence([torch.tensor(one) for one in lists], True, filler)
    return rows, torch.arange(rows.shape[1]) < torch.tensor([len(one) for one in lists])[:, None]


def knowledge_mask(sentences, length):
    """K(x) stands first in a prompt."""
    return torch.arange(length) < torch.tensor([sentence["knowledge"] for sentence in sentences])[:, None]
