"""KiPT on CTranslate2 in int8. Only the sentence's own tokens and those of the record's other words are scored."""

import ctranslate2
from checkpoints import folder_of
from records import Records, spell

BATCH = 16


def convert(job):
    """Tokens are named by their ids. The soft tokens become further rows of the encoder's embeddings."""
    import torch
    from ctranslate2.converters import TransformersConverter
    from prompt import Prompt

    soft = Prompt(job).rows().detach()
    records = Records(folder_of(job), job["labels"], len(soft))

    class Converter(TransformersConverter):
        def _load(self):
            spec = super()._load()
            [embeddings] = spec.encoder.embeddings
            names = [str(token) for token in range(len(embeddings.weight))]
            embeddings.weight = torch.cat([embeddings.weight.detach(), soft])
            spec._vocabularies = {"source": [names + [str(-1 - row) for row in range(len(soft))]], "target": [names]}
            for role in ["bos_token", "eos_token", "unk_token", "decoder_start_token"]:
                setattr(spec.config, role, str(records.tokenizer.token_to_id(getattr(spec.config, role))))
            return spec

    words = ["and", "none", "triggers", *(f"({count})" for count in range(2, 10)), *map(spell, job["labels"])]
    always = {token for ids in records.encode(words) for token in ids}
    lines = ["\t" + " ".join(map(str, always))]
    lines += [f"{token}\t{token}" for token in range(records.tokenizer.get_vocab_size())]
    vocabulary_map = job["folder"] / "vmap.txt"
    vocabulary_map.write_text("\n".join(lines) + "\n")
    Converter(str(folder_of(job))).convert(str(job["folder"] / "ctranslate2"), str(vocabulary_map), "int8")


def predictor(job):
    def translator(workers):
        path = str(job["folder"] / "ctranslate2")
        return ctranslate2.Translator(path, inter_threads=workers, intra_threads=job["threads"] // workers)

    records = Records(folder_of(job), job["labels"], job["softTokens"])
    translators = {}

    def predict(job):
        # Many sentences go fastest with a batch on each thread, and one with all threads on it.
        workers = 1 if job["alone"] else job["threads"]
        if workers not in translators:
            translators[workers] = translator(workers)
        answers = []
        for batch in [[one] for one in job["sentences"]] if job["alone"] else [job["sentences"]]:
            sources = [list(map(str, one["ids"])) for one in records.prompts(batch)]
            outputs = translators[workers].translate_batch(
                sources, max_batch_size=BATCH, beam_size=1, max_decoding_length=job["maxTokens"], use_vmap=True
            )
            answers += map(records.events, batch, [list(map(int, one.hypotheses[0])) for one in outputs])
        return answers

    return predict
