"""Saves tiny checkpoints with random weights, and what transformers computes from them."""

import copy
import json
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers as hf
from transformers.models.idefics3.image_processing_pil_idefics3 import Idefics3ImageProcessorPil

VOCABULARY = 96
IMAGE_TOKEN = VOCABULARY - 1
TEXT = {
    "vocab_size": VOCABULARY,
    "hidden_size": 48,
    "intermediate_size": 80,
    "num_hidden_layers": 3,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "pad_token_id": None,
    # Large enough to show if it is ignored.
    "rms_norm_eps": 1e-2,
}
VISION = {
    "hidden_size": 32,
    "intermediate_size": 56,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "layer_norm_eps": 1e-2,
}
MEAN = [0.4, 0.5, 0.6]
DEVIATION = [0.3, 0.25, 0.35]
GREEDY_TOKENS = 8
# A lead of the best token, in nats, that rounding to bfloat16 does not overturn.
GREEDY_LEAD = 0.3


@dataclass
class Tiny:
    model: Any
    # The keyword arguments that give the model a stack of views for these ids.
    image_inputs: Callable[[torch.Tensor, torch.Tensor], dict[str, torch.Tensor]]
    tokens_per_view: int


def randomised(model: Any) -> Any:
    """Replaces the usual small weights, under which attention is flat and every norm is alike."""
    model.eval()
    for name, weight in model.named_parameters():
        values = torch.randn_like(weight)
        if weight.dim() == 1:
            values = 0.3 * values + weight
        elif "embed_tokens" in name or "lm_head" in name:
            values *= 3 / weight.shape[1] ** 0.5
        elif "position_embedding" not in name:
            values /= weight[0].numel() ** 0.5
        # Exact in all three stored types, so that their copies share one reference.
        weight.copy_(values.bfloat16().half())
    model.generation_config.eos_token_id = None
    return model


def smolvlm(*, tied: bool, image_size: int, rope: dict[str, Any]) -> Tiny:
    config = hf.Idefics3Config(
        text_config=TEXT | {"max_position_embeddings": 160, "rope_parameters": rope},
        vision_config=VISION | {"image_size": image_size, "patch_size": 3},
        image_token_id=IMAGE_TOKEN,
        pad_token_id=None,
        scale_factor=2,
        tie_word_embeddings=tied,
    )
    model = randomised(hf.Idefics3ForConditionalGeneration(config))
    return Tiny(model, lambda _, views: {"pixel_values": views[None]}, 16)


def gemma3() -> Tiny:
    text = {
        "head_dim": 16,
        "query_pre_attn_scalar": 24,
        "sliding_window": 12,
        "layer_types": ["sliding_attention", "full_attention", "sliding_attention"],
        "rope_parameters": {
            "sliding_attention": {"rope_type": "default", "rope_theta": 100.0},
            "full_attention": {"rope_type": "linear", "rope_theta": 1000.0, "factor": 8.0},
        },
    }
    config = hf.Gemma3Config(
        text_config=TEXT | text,
        vision_config=VISION | {"image_size": 24, "patch_size": 3, "vision_use_head": False},
        mm_tokens_per_image=16,
        image_token_index=IMAGE_TOKEN,
    )
    model = randomised(hf.Gemma3ForConditionalGeneration(config))
    # Left as they are, scaled and tied embeddings make the model repeat its last token.
    model.get_input_embeddings().weight.div_(8)
    model.model.language_model.norm.weight.add_(1).mul_(8).sub_(1)
    return Tiny(
        model,
        lambda ids, views: {"pixel_values": views, "token_type_ids": (ids == IMAGE_TOKEN).long()},
        16,
    )


def llava() -> Tiny:
    """With the real model's 576 patches, which the tower's attention takes in several blocks."""
    config = hf.LlavaConfig(
        text_config=TEXT | {"model_type": "mistral", "sliding_window": 400},
        vision_config=VISION | {"image_size": 48, "patch_size": 2, "num_hidden_layers": 3},
        image_token_index=IMAGE_TOKEN,
        image_seq_length=575,
    )
    model = randomised(hf.LlavaForConditionalGeneration(config))
    return Tiny(model, lambda _, views: {"pixel_values": views}, 576)


def words(count: int) -> list[int]:
    ids: list[int] = torch.randint(IMAGE_TOKEN, (count,)).tolist()
    return ids


def log_probabilities(
    tiny: Tiny, prompt: list[int], views: list[torch.Tensor], answer: list[int]
) -> torch.Tensor:
    """One row for each token of the answer and one for the next, from a pass with no cache."""
    ids = torch.tensor([prompt + answer])
    inputs = {}
    if views:
        pixels = (torch.stack([view.expand(-1, -1, 3) for view in views]) / 255).float()
        pixels = (pixels - torch.tensor(MEAN)) / torch.tensor(DEVIATION)
        inputs = tiny.image_inputs(ids, pixels.permute(0, 3, 1, 2).to(tiny.model.dtype))
    logits = tiny.model(input_ids=ids, use_cache=False, **inputs).logits
    return logits[0, len(prompt) - 1 :].double().log_softmax(1)


def scored(
    tiny: Tiny, prompt: list[int], views: list[torch.Tensor], answer: list[int]
) -> list[dict[str, float]]:
    rows = log_probabilities(tiny, prompt, views, answer)
    return [
        {"id": token, "logp": row[token].item(), "entropy": -(row.exp() * row).sum().item()}
        for token, row in zip(answer, rows, strict=False)
    ]


def greedy(tiny: Tiny, prompt: list[int], views: list[torch.Tensor]) -> list[int] | None:
    """None if some step is nearly a tie, or if the answer is too dull to tell models apart."""
    answer: list[int] = []
    while len(answer) < GREEDY_TOKENS:
        best, ids = log_probabilities(tiny, prompt, views, answer)[-1].topk(2)
        if best[0] - best[1] < GREEDY_LEAD or ids[0] == IMAGE_TOKEN:
            return None
        answer.append(ids[0].item())
    return answer if len(set(answer)) >= 4 else None


def make_case(tiny: Tiny, halved: Tiny, channels: list[int]) -> dict[str, Any]:
    """A prompt with a view for each number of channels, a given answer and the greedy one."""
    side = tiny.model.config.vision_config.image_size
    for _ in range(200):
        views = [torch.randint(256, (side, side, count)) for count in channels]
        prompt = words(5)
        positions = []
        for _view in views:
            positions.append(len(prompt))
            prompt += [IMAGE_TOKEN] * tiny.tokens_per_view + words(2)
        prompt += words(7)
        if answer := greedy(tiny, prompt, views):
            break
    else:
        raise RuntimeError("No prompt has a clear greedy answer; change the scale of the weights.")
    # Longer than the number of rows for which the engine makes logits at once.
    given = words(70)
    return {
        "ids": prompt,
        "views": [
            {"position": at, "side": side, "channels": count, "pixels": view.flatten().tolist()}
            for at, count, view in zip(positions, channels, views, strict=True)
        ],
        "greedy": scored(tiny, prompt, views, answer),
        "given": scored(tiny, prompt, views, given),
        "given_in_bfloat16": scored(halved, prompt, views, given),
    }


def write_json(path: Path, value: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def save_processor(folder: Path, side: int) -> None:
    sizes = {"max_image_size": {"longest_edge": side}, "size": {"longest_edge": 4 * side}}
    processor = Idefics3ImageProcessorPil(image_mean=MEAN, image_std=DEVIATION, **sizes)
    processor.save_pretrained(folder)
    (folder / "chat_template.jinja").write_text(
        "<|im_start|>{{ role | capitalize }}: {{ text }}<end_of_utterance>\nAssistant:"
    )


def save(folder: Path, tiny: Tiny, channels: list[list[int]]) -> None:
    tiny.model.save_pretrained(folder)
    # Loaded, not cast: a cast would also round the frequencies of RoPE.
    model = type(tiny.model).from_pretrained(folder, dtype=torch.bfloat16)
    halved = Tiny(model, tiny.image_inputs, tiny.tokens_per_view)
    write_json(folder / "cases.json", [make_case(tiny, halved, each) for each in channels])


def save_smolvlm(out: Path) -> None:
    plain = smolvlm(tied=False, image_size=24, rope={"rope_type": "default", "rope_theta": 500.0})
    save(out / "smolvlm", plain, [[3], [1, 3], []])
    save_processor(out / "smolvlm", 24)
    for name, dtype, shard_size in [
        ("float16", torch.float16, "1GB"),
        ("bfloat16", torch.bfloat16, "1GB"),
        ("sharded", torch.float32, "150KB"),
    ]:
        folder = out / f"smolvlm-{name}"
        copy.deepcopy(plain.model).to(dtype).save_pretrained(folder, max_shard_size=shard_size)
        save_processor(folder, 24)

    # As in the 2.2B model, the patches leave a margin at the right and the bottom.
    rope = {"rope_type": "linear", "rope_theta": 500.0, "factor": 4.0}
    save(out / "smolvlm-tied", smolvlm(tied=True, image_size=26, rope=rope), [[3], []])
    save_processor(out / "smolvlm-tied", 26)


def read_config(text_config: dict[str, Any]) -> dict[str, Any]:
    """A sparse config.json, and the same with all that transformers fills in."""
    sparse = {"text_config": text_config, "vision_config": {}}
    return {"sparse": sparse, "full": hf.Idefics3Config(**copy.deepcopy(sparse)).to_dict()}


def save_configs(out: Path) -> None:
    linear = {"rope_type": "linear", "factor": 2.0}
    text_configs: list[dict[str, Any]] = [
        {},
        {"hidden_size": 960, "num_attention_heads": 15, "head_dim": None},
        {"num_attention_heads": 16, "num_key_value_heads": None},
        {"rope_theta": 1e5, "rope_scaling": None},
        {"rope_theta": 1e5, "rope_scaling": linear},
        {"rope_scaling": {"type": "linear", "factor": 3.0}},
        {"rope_parameters": {"rope_type": "default", "rope_theta": 2e5}},
        {"rope_parameters": linear | {"rope_theta": 2e5}, "rope_theta": 1e5},
        {"rope_parameters": {"rope_type": "default"}, "rope_theta": 1e5, "rope_scaling": linear},
    ]
    write_json(out / "configs.json", [read_config(each) for each in text_configs])
    write_json(out / "processor.json", Idefics3ImageProcessorPil().to_dict())


def main() -> None:
    out = Path(sys.argv[1])
    shutil.rmtree(out, ignore_errors=True)
    hf.logging.set_verbosity_error()
    hf.logging.disable_progress_bar()
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    torch.manual_seed(0)
    save_smolvlm(out)
    save(out / "gemma3", gemma3(), [[3], [3, 1], []])
    save(out / "llava", llava(), [[3], []])
    for name in ("gemma3", "llava"):
        write_json(
            out / name / "preprocessor_config.json", {"image_mean": MEAN, "image_std": DEVIATION}
        )
    save_configs(out)


if __name__ == "__main__":
    main()
