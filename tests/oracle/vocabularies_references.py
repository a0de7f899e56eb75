"""Records the ids that the reference libraries give with the tokenizers of the paper's models.

vocabularies_references.py FOLDER
"""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import sentencepiece
import transformers as hf
from tokenizers import Tokenizer

import stand_in_tokenizers as saved
from paper_pipeline import quiet, read_json
from text_references import TEXTS, random_texts

Encode = Callable[[list[str]], list[list[int]]]


def by_transformers(folder: Path) -> Encode:
    tokenizer = hf.AutoTokenizer.from_pretrained(folder)
    return lambda texts: list(tokenizer(texts, add_special_tokens=False).input_ids)


def by_tokenizers(folder: Path) -> Encode:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    return lambda texts: [
        one.ids for one in tokenizer.encode_batch(texts, add_special_tokens=False)
    ]


def by_sentencepiece(folder: Path) -> Encode:
    return sentencepiece.SentencePieceProcessor(str(folder / "tokenizer.model")).encode


def main(out: Path) -> None:
    shutil.rmtree(out, ignore_errors=True)
    quiet()
    libraries: dict[str, Callable[[Path], Encode]] = {}

    def folder(name: str, library: Callable[[Path], Encode]) -> Path:
        libraries[name] = library
        return out / name

    saved.llama2(folder("llama-2", by_tokenizers), "tokenizer.json")
    saved.llama2(folder("llama-2-as-a-llama", by_transformers), "tokenizer.json")
    saved.llama2(folder("llama-2-model", by_sentencepiece))
    for legacy in ("true", "false"):
        source = f"tokenizers/mistral-7b-v0.2/tokenizer.legacy-{legacy}.json"
        saved.copy(source, folder(f"mistral-legacy-{legacy}", by_tokenizers), "tokenizer.json")
    saved.copy(
        "tokenizers/mistral-7b-v0.2/tokenizer.model", folder("mistral-model", by_sentencepiece)
    )
    # As tokenizers wrote it before it had the key 'split'.
    older = read_json(out / "mistral-legacy-false/tokenizer.json")
    older["pre_tokenizer"] = {"type": "Metaspace", "replacement": "▁", "add_prefix_space": True}
    saved.write_json(folder("mistral-older", by_tokenizers) / "tokenizer.json", older)
    saved.qwen2(folder("qwen2-lists", by_transformers))
    hf.AutoTokenizer.from_pretrained(out / "qwen2-lists").save_pretrained(
        folder("qwen2", by_tokenizers)
    )
    saved.gemma(folder("gemma", by_transformers))

    # Control tokens are recognised here, as in markup. SentencePiece itself never does that.
    texts = saved.questions() + [text[:2000] for text in TEXTS] + random_texts(1000)
    texts += ["\n\n\n\ta\t\t\n" * 2 + "\n" * 40, "▁▁ ▁a", "[multimodal]", "<0x41>"]
    markup = [
        "<s>a</s> b</s>\nc <unk>",
        "<bos>a <start_of_image>\n\n<unused94> b<b>",
        " <|im_end|> ",
    ]
    cases: dict[str, Any] = {"texts": texts + markup, "ids": {}}
    for name, library in libraries.items():
        cases["ids"][name] = library(out / name)(
            texts if library is by_sentencepiece else texts + markup
        )

    saved.deberta(out / "deberta")
    cases["pairs"] = hf.AutoTokenizer.from_pretrained(out / "deberta")(
        [(text, "b") for text in texts]
    ).input_ids
    saved.write_json(out / "cases.json", cases)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
