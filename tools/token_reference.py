"""Tokenizes the JSON list of texts on stdin with transformers, and prints their ids and the tokenizer's file as JSON.

    echo '["Some text"]' | python tools/token_reference.py NAME
"""

import json
import sys

from transformers import AutoTokenizer
from transformers.utils import cached_file

name = sys.argv[1]
ids = AutoTokenizer.from_pretrained(name)(json.load(sys.stdin.buffer), add_special_tokens=False).input_ids
json.dump({"path": cached_file(name, "tokenizer.json"), "ids": ids}, sys.stdout)
