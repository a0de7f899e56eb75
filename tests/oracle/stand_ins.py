"""Checkpoints with random weights that have the paper's models' config keys and tensor names."""

import copy as copying
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers as hf
from safetensors.torch import save_file

import stand_in_tokenizers as tokenizers
from engine_references import randomised
from paper_pipeline import as_transformers_llava, public_data, read_json
from stand_in_tokenizers import copy, write_json

# Only widths and depths shrink. Images, windows, positions and ids keep their real sizes.
TEXT = {
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_attention_heads": 4,
    "num_hidden_layers": 2,
}
VISION = {"hidden_size": 32, "intermediate_size": 48, "num_attention_heads": 2}
MISTRAL_KEYS = ["max_position_embeddings", "rms_norm_eps", "rope_theta", "sliding_window"]


def real(name: str) -> Any:
    return read_json(public_data("checkpoints") / name)


def hub_name(name: str) -> str:
    name = name.replace("model.language_model.", "language_model.model.")
    name = name.replace("model.vision_tower.", "vision_tower.vision_model.")
    return name.replace("lm_head.", "language_model.lm_head.").removeprefix("model.")


def original_name(name: str) -> str:
    name = name.replace("language_model.", "").replace("multi_modal_projector", "mm_projector")
    name = name.replace("linear_1", "0").replace("linear_2", "2")
    return name.replace("vision_tower.", "vision_tower.vision_tower.vision_model.")


def kinds_of(names: Any) -> set[str]:
    return {re.sub(r"layers\.\d+", "layers.N", name) for name in names}


def save(model: Any, folder: Path, rename: Callable[[str], str] = str, like: str = "") -> None:
    """In two shards of bfloat16. `like` is a real checkpoint whose names these must be."""
    tensors = {rename(name): weight.bfloat16() for name, weight in model.named_parameters()}
    if like:
        assert kinds_of(tensors) == kinds_of(
            real(f"{like}/model.safetensors.index.json")["weight_map"]
        )
    files = {name: f"model-0000{1 + i % 2}-of-00002.safetensors" for i, name in enumerate(tensors)}
    for file in set(files.values()):
        part = {name: tensor for name, tensor in tensors.items() if files[name] == file}
        save_file(part, folder / file, {"format": "pt"})
    write_json(folder / "model.safetensors.index.json", {"metadata": {}, "weight_map": files})


def gemma_files(folder: Path, config: Any, *, real_ids: bool = False) -> Any:
    """All but the weights. Returns the configuration, with the tokenizer's ids."""
    ids = tokenizers.gemma(folder, real_ids=real_ids)
    for name in ("generation_config", "preprocessor_config", "processor_config"):
        copy(f"medgemma-4b-it/{name}.json", folder)
    config |= {
        "boi_token_index": ids["<start_of_image>"],
        "eoi_token_index": ids["<end_of_image>"],
        "image_token_index": ids["<image_soft_token>"],
    }
    config["text_config"]["vocab_size"] = ids["<image_soft_token>"] + 64
    write_json(folder / "config.json", config)
    return hf.Gemma3Config(**copying.deepcopy(config))


def gemma(folder: Path, text_keys: list[str] | None = None) -> Any:
    config = real("medgemma-4b-it/config.json")
    text = config["text_config"]
    text |= TEXT | {"num_hidden_layers": 7, "num_attention_heads": 8, "head_dim": 16}
    text["layer_types"] = text["layer_types"][:7]
    config["text_config"] = {key: text[key] for key in text_keys or text}
    config["vision_config"] |= VISION | {"num_hidden_layers": 1}
    model = randomised(hf.Gemma3ForConditionalGeneration(gemma_files(folder, config)))
    # As in engine_references: left as they are, tied embeddings repeat the last token.
    model.get_input_embeddings().weight.div_(8)
    model.model.language_model.norm.weight.add_(1).mul_(8).sub_(1)
    return model


def medgemma(folder: Path) -> None:
    save(gemma(folder), folder, hub_name, "medgemma-4b-it")


def medgemma_in_transformers_5(folder: Path) -> None:
    model = gemma(folder)
    model.config.architectures = ["Gemma3ForConditionalGeneration"]
    model.config.save_pretrained(folder)
    assert "rope_parameters" in read_json(folder / "config.json")["text_config"]
    save(model, folder)


def sparse_gemma(folder: Path) -> None:
    """With the six text keys of Gemma 3's own configuration, and saved as a fine-tune is."""
    keys = [
        "hidden_size",
        "intermediate_size",
        "model_type",
        "num_hidden_layers",
        "rope_scaling",
        "sliding_window",
    ]
    model = gemma(folder, keys)
    config = (folder / "config.json").read_bytes()
    model.save_pretrained(folder)
    (folder / "config.json").write_bytes(config)
    copy("medgemma-4b-it/generation_config.json", folder)


def scripted_gemma(folder: Path, script: list[str]) -> None:
    """Its layers add nothing, so each token decides the next, and it recites the script."""
    model = gemma(folder)
    for name, weight in model.named_parameters():
        if "language_model" in name and re.search(r"post_\w+_layernorm|model\.norm", name):
            weight.fill_(-1 if "layernorm" in name else 0)
    vocabulary = read_json(folder / "tokenizer.json")["model"]["vocab"]
    table = model.get_input_embeddings().weight
    head = torch.zeros_like(table)
    for before, after in zip(["\n", *script], script, strict=False):
        head[vocabulary[after]] = (1.2 + 0.1 * len(after)) * torch.nn.functional.normalize(
            table[vocabulary[before]], dim=0
        )
    model.lm_head.weight = torch.nn.Parameter(head)
    save(model, folder, hub_name)


def llava_files(folder: Path, text: dict[str, Any], vision: dict[str, Any], **more: Any) -> Any:
    config = real("related/llava-1.5-7b-hf/config.json") | more
    config["text_config"] = text
    config["vision_config"] |= vision
    write_json(folder / "config.json", config)
    for name in ("generation_config", "preprocessor_config", "processor_config"):
        copy(f"related/llava-1.5-7b-hf/{name}.json", folder)
    return hf.LlavaConfig(**copying.deepcopy(config))


def llava(
    folder: Path, text: dict[str, Any], like: str = "related/llava-1.5-7b-hf", **more: Any
) -> None:
    config = llava_files(folder, text | TEXT, VISION | {"num_hidden_layers": 3}, **more)
    save(randomised(hf.LlavaForConditionalGeneration(config)), folder, hub_name, like)


def mistral_text() -> dict[str, Any]:
    original = real("llava-med-v1.5-mistral-7b/config.json")
    return {key: original[key] for key in MISTRAL_KEYS} | {
        "model_type": "mistral",
        "vocab_size": 32064,
    }


def llava_med(folder: Path) -> None:
    tokenizers.for_llava("mistral-7b-v0.2/tokenizer.legacy-false.json", folder)
    llava(folder, mistral_text() | {"num_key_value_heads": 2})


def llava_on_llama(folder: Path) -> None:
    tokenizers.for_llava("llama-2/tokenizer.json", folder)
    llava(folder, real("related/llava-1.5-7b-hf/config.json")["text_config"])


def huatuo(folder: Path) -> None:
    """With the null patch size and the stale ids that the hub's copy is reported to have."""
    tokenizers.qwen2(folder)
    text = {
        "model_type": "qwen2",
        "vocab_size": 152_064,
        "num_key_value_heads": 2,
        "rope_theta": 1e6,
    }
    text |= {"sliding_window": 64, "use_sliding_window": False, "eos_token_id": 151_643}
    llava(folder, text, like="", image_token_index=151_646)
    write_json(folder / "processor_config.json", {"image_token": "<image>", "patch_size": None})


def original_llava_med(folder: Path) -> None:
    config = real("llava-med-v1.5-mistral-7b/config.json") | TEXT
    config |= {"num_key_value_heads": 2, "mm_hidden_size": 64}
    write_json(folder / "config.json", config)
    copy("tokenizers/mistral-7b-v0.2/tokenizer.model", folder)
    copy("llava-med-v1.5-mistral-7b/special_tokens_map.json", folder)
    model = hf.LlavaForConditionalGeneration(as_transformers_llava(config)["config"])
    save(randomised(model), folder, original_name)


def green(folder: Path) -> Any:
    tokenizers.llama2(folder)
    config = hf.LlamaConfig(**TEXT, max_position_embeddings=4096, rms_norm_eps=1e-5)
    model = randomised(hf.LlamaForCausalLM(config))
    model.half().save_pretrained(folder, max_shard_size="5MB")
    return model


def scripted_green(folder: Path, reply: str) -> None:
    """After the prompt's last end token it writes the reply, which is one added token, and ends."""
    model = green(folder).float()
    settings = read_json(folder / "tokenizer_config.json")
    settings["added_tokens_decoder"]["31999"] = {"content": reply, "special": False}
    write_json(folder / "tokenizer_config.json", settings)
    for layer in model.model.layers:
        layer.self_attn.o_proj.weight.zero_()
        layer.mlp.down_proj.weight.zero_()
    model.lm_head.weight.zero_()
    model.lm_head.weight[[31999, 2]] = model.model.embed_tokens.weight[[2, 31999]]
    model.half().save_pretrained(folder, max_shard_size="5MB")


def deberta(folder: Path, *, zipped: bool = True) -> None:
    """In float16, as views of one storage, and with a 'config' beside the tensors."""
    tokenizers.deberta(folder)
    config = real("related/deberta-v2-xlarge-pretraining/deberta_xlarge.json")
    config |= {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2}
    config |= {"num_attention_heads": 2, "attention_head_size": 16, "model_type": "deberta-v2"}
    config["id2label"] = {0: "CONTRADICTION", 1: "NEUTRAL", 2: "ENTAILMENT"}
    write_json(folder / "config.json", config)
    torch.manual_seed(1)
    model = hf.DebertaV2ForSequenceClassification(hf.AutoConfig.from_pretrained(folder))
    for name, weight in model.named_parameters():
        weight.normal_(1 if name.endswith("LayerNorm.weight") else 0, 0.25)
    state = model.state_dict()
    flat = torch.cat([tensor.flatten() for tensor in state.values()]).half()
    for name, part in zip(
        state, flat.split([tensor.numel() for tensor in state.values()]), strict=True
    ):
        state[name] = part.view(state[name].shape)
    state["pooler.dense.weight"] = state["pooler.dense.weight"].t().contiguous().t()
    state["classifier.bias"] = torch.nn.Parameter(state["classifier.bias"].clone())
    state["deberta.embeddings.position_ids"] = torch.arange(512).expand(1, -1)
    state["config"] = {"hidden_act": "gelu", "dropout": 0.1, "sizes": [1, None, True, -7, 1 << 40]}
    torch.save(state, folder / "pytorch_model.bin", _use_new_zipfile_serialization=zipped)


def adapter(folder: Path, base: Path, *, safetensors: bool = True, **options: Any) -> None:
    import peft  # It takes seconds to import.

    model = hf.AutoModelForImageTextToText.from_pretrained(base, dtype=torch.float32)
    model = peft.get_peft_model(model, peft.LoraConfig(r=4, lora_alpha=6, **options))
    for weight in model.parameters():
        if weight.requires_grad:
            weight.add_(0.05 * torch.randn_like(weight))
    model.save_pretrained(folder, safe_serialization=safetensors)
