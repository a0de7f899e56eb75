"""Records what the tokenizers library makes of many texts, given SmolVLM's tokenizer.json.

text_references.py FOLDER
"""

import json
import random
import shutil
import sys
import unicodedata
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"

TEXTS = [
    "",
    "Is there a pleural effusion?",
    "What's the patient's diagnosis? It isn't clear; they'd say WE'LL see.",
    "Is this a T2-weighted or FLAIR MRI (axial, w/o contrast)?",
    "A 12.5 x 300mm mass, 1,024 HU, C5/C6, on 2021-03-04, ½ of 10² or ٣٤",
    "a  b   c\t\td \n\n e\r\n  1  2   ",
    "a\x0b\x0b b\x85\x85 c\xa0\xa0 d\u2028 \u3000e\x1c\x1f f\u200b\u180e \ufeffg",
    "3 µm, 3 μm, 37 °C ± 0.5, Sjögren, Sjo\u0308gren",
    "左肺下叶是否有结节？",
    "“ground-glass” — the patient’s ‘halo’…",
    "🫁 👩🏽‍⚕️ ok👍",
    "nul\x00 and \x04\x06 rare controls",
    "Is <image> normal?<end_of_utterance>\nAssistant: Yes<|im_start|><|endoftext|>",
    "a" * 20_000 + " " * 20_000 + "?" * 20_000,
]

MARKUP = [
    "<|im_start|>User:<fake_token_around_image><global-img><image><fake_token_around_image>Is "
    "it 5 µm?<end_of_utterance>\nAssistant:",
    "<row_1_col_1><image>\n<row_6_col_6><image>\n\n<row_7_col_1>",
    " <image>  <image <<image>> <IMAGE> 左<end_of_utterance>",
]


def random_texts(count: int) -> list[str]:
    """Characters that Python does not know are left out: libraries differ in Unicode version."""
    rng = random.Random(1)
    known = [
        chr(code)
        for code in range(0x20000)
        if unicodedata.category(chr(code)) not in {"Cn", "Cs", "Co"}
    ]
    pools = [
        known,
        known[:256],
        list("etaoinshr"),
        list("0123456789"),
        [" "],
        [character for character in known if character.isspace()],
        ["'s", "'ll", "'T", "'", "<image>", "<", "lung", " effusion", "...", "ing"],
    ]
    return [
        "".join(rng.choice(rng.choice(pools)) for _ in range(rng.randrange(1, 40)))
        for _ in range(count)
    ]


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    file = shutil.copyfile(hf_hub_download(MODEL, "tokenizer.json"), folder / "tokenizer.json")
    tokenizer = Tokenizer.from_file(str(file))

    def described(text: str) -> dict[str, object]:
        ids = tokenizer.encode(text, add_special_tokens=False).ids
        return {"text": text, "ids": ids, "decoded": spelled(ids)["decoded"]}

    def spelled(ids: list[int]) -> dict[str, object]:
        return {"ids": ids, "decoded": tokenizer.decode(ids, skip_special_tokens=False)}

    markup = [described(text) for text in MARKUP]
    tokenizer.encode_special_tokens = True  # Which, despite its name, leaves them as text.
    texts = [described(text) for text in TEXTS + random_texts(2000)]

    # A model may put out any tokens, whether or not their bytes make characters.
    rng = random.Random(2)
    every = range(tokenizer.get_vocab_size())
    partial = [token for token in every if "\ufffd" in tokenizer.decode([token])]
    outputs = [spelled(list(every))]
    outputs += [spelled(rng.choices(partial, k=rng.randrange(1, 9))) for _ in range(1000)]

    cases = {"markup": markup, "texts": texts, "outputs": outputs}
    (folder / "cases.json").write_text(json.dumps(cases))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
