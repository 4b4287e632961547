"""KiPT and KEPT in PyTorch, on transformers' stock models and padded batches.

A prompt is {"slots": [...]}. A slot is an id of the vocabulary, or ["soft", row] or ["tokens", row] for a trainable
vector. `start` holds the first values of the parameters under `prompt.`, and so says which of them exist.
"""

import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoTokenizer, RobertaForMaskedLM, T5ForConditionalGeneration

IGNORED = -100


def padded(lists, value):
    return pad_sequence([torch.tensor(values) for values in lists], batch_first=True, padding_value=value)


class Mlp(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.up, self.down = nn.Linear(width, width), nn.Linear(width, width)

    def forward(self, x):
        return self.down(F.relu(self.up(x)))


class Prompt(nn.Module):
    """Trainable vectors, and the layers over them, work in units of `unit`."""

    def __init__(self, start, width):
        super().__init__()
        self.register_buffer("unit", torch.empty(()))
        for name in start.keys() & {"soft", "tokens"}:
            self.register_parameter(name, nn.Parameter(torch.empty_like(start[name])))
        self.encoder = Mlp(width) if "encoder.up.weight" in start else nn.Identity()
        fields = sorted({name.split(".")[1] for name in start if name.startswith("fields.")})
        self.fields = nn.ModuleDict({field: Mlp(width) for field in fields})
        self.load_state_dict(start)

    def forward(self, prompts, table):
        """Embeddings [prompts, longest, width], and the mask of what is not padding."""
        vectors = {"soft": self.encoder(self.soft), "tokens": getattr(self, "tokens", None)}
        ids = [[slot if isinstance(slot, int) else 0 for slot in prompt["slots"]] for prompt in prompts]
        words = table(padded(ids, 0))
        embeddings = words.clone()
        for i, prompt in enumerate(prompts):
            for at, slot in enumerate(prompt["slots"]):
                if not isinstance(slot, int):
                    embeddings[i, at] = self.unit * vectors[slot[0]][slot[1]]
            for field, layer in self.fields.items():
                places = prompt["fields"][field]
                embeddings[i, places] += self.unit * layer(words[i, places] / self.unit)
        return embeddings, padded([[1] * len(row) for row in ids], 0)


class PromptModel(nn.Module):
    """`forward` gives the named losses of a batch, and `weights` says how much each counts."""

    def __init__(self, architecture, name, settings, start):
        super().__init__()
        self.backbone = architecture.from_pretrained(name, dtype=torch.float32)
        self.backbone.requires_grad_(settings.get("tune", "full") == "full")
        self.prompt = Prompt(start, self.backbone.config.hidden_size)

    def embed(self, prompts):
        return self.prompt(prompts, self.backbone.get_input_embeddings())


class Kipt(PromptModel):
    """An example is a prompt with the ids of its "target"."""

    weights = {"sequence": 1.0}

    def __init__(self, name, settings, start):
        super().__init__(T5ForConditionalGeneration, name, settings, start)

    def forward(self, batch):
        embeddings, mask = self.embed(batch)
        targets = padded([example["target"] for example in batch], IGNORED)
        output = self.backbone(inputs_embeds=embeddings, attention_mask=mask, labels=targets, use_cache=False)
        return {"sequence": output.loss}


def contrastive(states, labels, temperature, form):
    """`summed` is KEPT's equation 8, and `averaged` is equation 2 of Khosla et al., over anchors with a positive."""
    if form == "averaged":
        states = F.normalize(states)
    terms = []
    for i, anchor in enumerate(states):
        others = [k for k in range(len(states)) if k != i]
        positives = [j for j in others if set(labels[j]) == set(labels[i])]
        if positives:
            denominator = torch.logsumexp(states[others] @ anchor / temperature, 0)
            logs = states[positives] @ anchor / temperature - denominator
            terms.append(-logs.mean() if form == "averaged" else -logs.sum())
    return sum(terms, states.new_zeros(())) / (max(len(terms), 1) if form == "averaged" else len(states))


class Kept(PromptModel):
    """An example is a prompt with its "labels", and perhaps a "masked" prompt with "hidden" pairs of place and id."""

    weights = {"relation": 1.0, "trigger": 0.4, "contrast": 0.3}

    def __init__(self, name, settings, start, label_words):
        super().__init__(RobertaForMaskedLM, name, settings, start)
        self.settings = settings
        self.labels = list(label_words)
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        texts = [f" {words}" for words in label_words.values()]
        self.label_ids = self.tokenizer(texts, add_special_tokens=False).input_ids
        self.verbalizer = None
        if settings.get("trainableVerbalizer", True):
            # Equation 7.
            decoder = self.backbone.lm_head.decoder
            self.verbalizer = nn.Linear(decoder.in_features, len(self.labels))
            self.verbalizer.weight.data = torch.stack([decoder.weight.data[ids].mean(0) for ids in self.label_ids])
            self.verbalizer.bias.data = torch.stack([decoder.bias.data[ids].mean(0) for ids in self.label_ids])

    def encode(self, prompts):
        embeddings, mask = self.embed(prompts)
        return self.backbone.roberta(inputs_embeds=embeddings, attention_mask=mask).last_hidden_state

    def encode_shared(self, prompt):
        """One pair alone. The dialogue, which ends with the first separator, does not see the question."""
        embeddings, _ = self.embed([prompt])
        length, question = len(prompt["slots"]), prompt["slots"].index(self.tokenizer.sep_token_id) + 1
        mask = torch.zeros(1, 1, length, length)
        mask[..., :question, question:] = -torch.inf
        return self.backbone.roberta(inputs_embeds=embeddings, attention_mask=mask).last_hidden_state[0]

    def label_scores(self, states):
        head = self.backbone.lm_head
        if self.verbalizer:
            return self.verbalizer(head.layer_norm(F.gelu(head.dense(states))))
        scores = head(states)
        return torch.stack([scores[:, ids].mean(1) for ids in self.label_ids], 1)

    def relation_loss(self, states, labels):
        scores = self.label_scores(states)
        hot = torch.tensor([[float(label in own) for label in self.labels] for own in labels])
        if self.settings.get("head") == "sigmoid":
            return F.binary_cross_entropy_with_logits(scores, hot, reduction="sum") / len(labels)
        return F.cross_entropy(scores, hot / hot.sum(1, keepdim=True))

    def trigger_loss(self, prompts):
        states = self.encode(prompts)
        hidden = [(i, at, target) for i, prompt in enumerate(prompts) for at, target in prompt["hidden"]]
        rows, places, targets = torch.tensor(hidden).T
        scores = self.backbone.lm_head(states[rows, places])
        return F.cross_entropy(scores, targets, reduction=self.settings.get("triggerReduction", "mean"))

    def forward(self, batch):
        encoded = map(self.encode_shared, batch) if self.settings.get("shared") else self.encode(batch)
        places = [example["slots"].index(self.tokenizer.mask_token_id) for example in batch]
        states = torch.stack([own[at] for own, at in zip(encoded, places)])
        labels = [example["labels"] for example in batch]
        temperature, form = self.settings.get("temperature", 0.07), self.settings.get("contrastForm", "averaged")
        return {
            "relation": self.relation_loss(states, labels),
            "trigger": self.trigger_loss([example["masked"] for example in batch if "masked" in example]),
            "contrast": contrastive(states, labels, temperature, form),
        }
