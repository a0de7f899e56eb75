"""The tokenizers of the paper's models, each written into a folder as its checkpoint has it."""

import json
import shutil
from pathlib import Path
from typing import Any

import transformers as hf
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from paper_pipeline import public_data, read_json

# Ours, with the effect of Gemma 3's on one turn.
GEMMA_TEMPLATE = (
    "{{ bos_token }}<start_of_turn>user\n"
    "{% if messages | length > 1 %}{{ messages[0].content[0].text + '\n\n' }}{% endif %}"
    "{% for part in messages[-1].content %}"
    "{{ '<start_of_image>' if part.type == 'image' else part.text | trim }}"
    "{% endfor %}{{ '<end_of_turn>\n<start_of_turn>model\n' }}"
)
GEMMA_LOW_IDS = 238  # Its added tokens lie below this and above GEMMA_HIGH_IDS.
GEMMA_HIGH_IDS = 255_968


def write_json(path: Path, value: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def copy(source: str, folder: Path, name: str = "") -> None:
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(public_data("checkpoints") / source, folder / (name or Path(source).name))


def questions() -> list[str]:
    """All of VQA-RAD's, and SLAKE's in both languages."""
    files = [public_data("vqa-rad") / "VQA_RAD Dataset Public.json"]
    files += [public_data("slake") / name for name in ("test.json", "validate.json")]
    return sorted({row["question"] for file in files for row in read_json(file)})


def gemma(folder: Path, *, real_ids: bool = False) -> dict[str, int]:
    """Gemma's pipeline and added tokens around a small vocabulary. Returns the added tokens."""
    trainee = Tokenizer(models.BPE())
    trainee.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="never")
    words = [*questions()[::2], "user model You are a medical image analysis expert. 0123456789"]
    trainee.train_from_iterator(words, trainers.BpeTrainer(vocab_size=1500, show_progress=False))
    trained = json.loads(trainee.to_str())["model"]

    settings = read_json(
        public_data("checkpoints") / "medgemma-4b-it/tokenizer_config.template-line-removed.json"
    )
    added = {int(key): token for key, token in settings["added_tokens_decoder"].items()}
    low = [added[key]["content"] for key in range(GEMMA_LOW_IDS)]
    high = [added[key]["content"] for key in sorted(added) if key >= GEMMA_HIGH_IDS]
    pieces = low + [f"<0x{byte:02X}>" for byte in range(256)]
    pieces += [piece for piece in trained["vocab"] if piece not in low + high]
    if real_ids:
        pieces += [f"▁w{number}" for number in range(len(pieces), GEMMA_HIGH_IDS)]
        # About as many merges as Gemma's, since reading them takes time and memory.
        trained["merges"] += 2 * [[piece[:-1], piece[-1]] for piece in pieces[30_000:]]
    else:
        high = high[:40] + high[-1:]
    vocabulary = {piece: index for index, piece in enumerate(pieces + high)}

    kept = {
        vocabulary[one["content"]]: one for one in added.values() if one["content"] in vocabulary
    }
    tokenizer = hf.GemmaTokenizer(
        vocab=vocabulary, merges=[tuple(pair) for pair in trained["merges"]]
    )
    description = json.loads(tokenizer.backend_tokenizer.to_str())
    description["added_tokens"] = [{"id": key} | token for key, token in sorted(kept.items())]
    write_json(folder / "tokenizer.json", description)
    write_json(folder / "tokenizer_config.json", settings | {"added_tokens_decoder": kept})
    (folder / "chat_template.jinja").write_text(GEMMA_TEMPLATE)
    return {token["content"]: key for key, token in kept.items()}


def for_llava(source: str, folder: Path) -> None:
    """A Llama's or Mistral's tokenizer.json, with the two tokens that the conversion adds."""
    copy("related/llava-1.5-7b-hf/tokenizer_config.json", folder)
    description = read_json(public_data("checkpoints") / "tokenizers" / source)
    added = read_json(folder / "tokenizer_config.json")["added_tokens_decoder"]
    description["added_tokens"] = [{"id": int(key)} | token for key, token in added.items()]
    write_json(folder / "tokenizer.json", description)


def qwen2(folder: Path) -> None:
    for name in ("vocab.json", "merges.txt"):
        copy(f"tokenizers/qwen2/{name}", folder)
    names = ["<|endoftext|>", "<|im_start|>", "<|im_end|>", "<image>"]
    added = {
        151_643 + index: {"content": name, "special": True} for index, name in enumerate(names)
    }
    write_json(
        folder / "tokenizer_config.json",
        {"tokenizer_class": "Qwen2Tokenizer", "added_tokens_decoder": added, "eos_token": names[0]},
    )


def llama2(folder: Path, vocabulary: str = "tokenizer.model") -> None:
    for name in (vocabulary, "tokenizer_config.json", "special_tokens_map.json"):
        copy(f"tokenizers/llama-2/{name}", folder)


def deberta(folder: Path) -> None:
    for name in ("spm.model", "tokenizer_config.json", "added_tokens.json"):
        copy(f"tokenizers/deberta-v3/{name}", folder)
