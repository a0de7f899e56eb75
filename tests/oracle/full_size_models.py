"""Checkpoints with random weights, at the full size of the paper's models."""

import json
import os
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers as hf

import stand_in_tokenizers as tokenizers
import stand_ins
from paper_pipeline import read_json


def save_random(kind: Any, config: Any, folder: Path, rename: Callable[[str], str] = str) -> None:
    """Streams one block of random numbers, over and over, into a safetensors file."""
    with torch.device("meta"):
        shapes = {rename(name): weight.shape for name, weight in kind(config).named_parameters()}
    header, end = {}, 0
    for name, shape in shapes.items():
        header[name] = {
            "dtype": "BF16",
            "shape": shape,
            "data_offsets": [end, end + 2 * shape.numel()],
        }
        end += 2 * shape.numel()
    torch.manual_seed(0)
    numbers = torch.randn(10_000_019)
    # With a larger tied table, a model would repeat the prompt's last newline for ever.
    usual, table = (
        (scale * numbers).bfloat16().view(torch.uint8).numpy().data for scale in (0.02, 0.002)
    )
    text = json.dumps(header).encode()
    with (folder / "model.safetensors").open("wb") as file:
        file.write(struct.pack("<Q", len(text)) + text)
        for index, (name, shape) in enumerate(shapes.items()):
            block = (table if "embed_tokens" in name else usual)[2 * index :]
            for start in range(0, 2 * shape.numel(), len(block)):
                file.write(block[: 2 * shape.numel() - start])


def medgemma(folder: Path) -> None:
    config = stand_ins.gemma_files(
        folder, stand_ins.real("medgemma-4b-it/config.json"), real_ids=True
    )
    assert read_json(folder / "config.json") == stand_ins.real("medgemma-4b-it/config.json")
    save_random(hf.Gemma3ForConditionalGeneration, config, folder, stand_ins.hub_name)


def llava_med(folder: Path) -> None:
    tokenizers.for_llava("mistral-7b-v0.2/tokenizer.legacy-false.json", folder)
    config = stand_ins.llava_files(folder, stand_ins.mistral_text(), {})
    save_random(hf.LlavaForConditionalGeneration, config, folder, stand_ins.hub_name)


def large_judge(folder: Path) -> None:
    """Of GREEN's size and tokenizer. It speaks ChatML, since GREEN's prompt is not here."""
    tokenizers.llama2(folder)
    settings = read_json(folder / "tokenizer_config.json")
    for key, name in (("31998", "<|im_start|>"), ("31999", "<|im_end|>")):
        settings["added_tokens_decoder"][key] = {"content": name, "special": True}
    settings["chat_template"] = (
        "{% for message in messages %}{{ '<|im_start|>' + message['role'] + '\n' + "
        "message['content'] + '<|im_end|>' + '\n' }}{% endfor %}"
        "{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}"
    )
    tokenizers.write_json(folder / "tokenizer_config.json", settings)
    config = hf.LlamaConfig(max_position_embeddings=4096, architectures=["LlamaForCausalLM"])
    config.save_pretrained(folder)
    save_random(hf.LlamaForCausalLM, config, folder)


def kept(make: Callable[[Path], None], scratch: Path) -> Path:
    """In the folder that CEBAG_KEEP names, where it lasts between runs, or else in `scratch`."""
    folder = Path(os.environ.get("CEBAG_KEEP") or scratch) / make.__name__
    if not folder.exists():
        make(folder)
    return folder
