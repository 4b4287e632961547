"""KiPT from text to ids, and from the written record back to spans."""

import re

from tokenizers import Tokenizer

WORD = re.compile(r"[^\W_]+|\S")


def spell(label):
    return re.sub(r"[:.](?=\S)", ": ", re.sub(r"[_-]+", " ", label))


class Records:
    def __init__(self, folder, labels, soft_tokens):
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.soft_ids = range(-1, -1 - soft_tokens, -1)
        self.end = self.tokenizer.token_to_id("</s>")
        self.types = {spell(label): label for label in labels}
        names = "|".join(re.escape(name) for name in sorted(self.types, key=len, reverse=True))
        self.entry = re.compile(rf"(?:^|and )(.+?) (?:\((\d+)\) )?triggers ({names})(?= and |$)")

    def encode(self, texts):
        return [one.ids for one in self.tokenizer.encode_batch_fast(texts, add_special_tokens=False)]

    def prompts(self, sentences):
        knowledge = self.encode([one["knowledge"].rstrip() for one in sentences])
        texts = self.encode([f"{one['text']}, Events:" for one in sentences])
        return [
            {"ids": [*hints, *self.soft_ids, *text, self.end], "knowledge": len(hints)}
            for hints, text in zip(knowledge, texts)
        ]

    def events(self, sentence, ids):
        """Entries whose trigger is not in the sentence, or whose type is unknown, are dropped."""
        words = list(WORD.finditer(sentence["text"]))
        found = set()
        for trigger, occurrence, name in self.entry.findall(self.tokenizer.decode(ids).strip()):
            wanted = WORD.findall(trigger)
            runs = (words[start : start + len(wanted)] for start in range(len(words)))
            places = [run for run in runs if [word[0] for word in run] == wanted]
            if wanted and places:
                run = places[min(int(occurrence or 1), len(places)) - 1]
                found.add((run[0].start(), run[-1].end(), self.types[name]))
        return [{"start": start, "end": end, "type": label} for start, end, label in sorted(found)]
