"""CEBaG's passes as the paper makes them, in transformers, for a checkpoint of any family."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import sentencepiece
import torch
import transformers
from huggingface_hub import snapshot_download
from PIL import Image
from transformers.models.clip.image_processing_pil_clip import CLIPImageProcessorPil
from transformers.models.gemma3.image_processing_pil_gemma3 import Gemma3ImageProcessorPil
from transformers.models.idefics3.image_processing_pil_idefics3 import Idefics3ImageProcessorPil

SKIPPED = 77  # The status that CTest takes for a skip.


@dataclass(frozen=True)
class Query:
    """A question, and how it is put. The defaults are those of the default protocol."""

    images: tuple[Path, ...]
    question: str
    system: str = "You are a medical image analysis expert."
    instruction: str = "Answer this question as concisely as possible: "
    image_first: bool = True
    squash_to: int = 0
    tiles: bool = False


def public_data(name: str) -> Path:
    folder = Path(os.environ.get("CEBAG_DATA", "")) / name
    if not folder.is_dir():
        print(f"{folder} is missing; see docs/development.md")
        sys.exit(1 if "CEBAG_REQUIRE_DATA" in os.environ else SKIPPED)
    return folder


def vqa_rad_queries(count: int, start: int = 0) -> list[Query]:
    """The first test question on each image of VQA-RAD, in the file's order."""
    folder = public_data("vqa-rad")
    first: dict[str, Query] = {}
    for row in json.loads((folder / "VQA_RAD Dataset Public.json").read_bytes()):
        if row["phrase_type"].startswith("test_"):
            image = folder / "VQA_RAD Image Folder" / row["image_name"]
            first.setdefault(row["image_name"], Query((image,), row["question"].strip()))
    return list(first.values())[start : start + count]


def quiet() -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()


def read_json(file: Path) -> Any:
    return json.loads(file.read_bytes()) if file.exists() else {}


def loaded(kind: Any, folder: Path, adapter: str = "", **options: Any) -> Any:
    """Fails where transformers would fill a gap with random weights."""
    model, info = kind.from_pretrained(folder, output_loading_info=True, **options)
    assert not info["missing_keys"], info
    if adapter:
        import peft  # It takes seconds to import.

        model = peft.PeftModel.from_pretrained(model, adapter)
    return model.eval()


class TemplateTurns:
    """For the families whose own template and processor make the prompt."""

    def __init__(self, folder: Path, config: Any) -> None:
        settings = read_json(folder / "processor_config.json")
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        self.gemma = config["model_type"] == "gemma3"
        template = read_json(folder / "chat_template.json").get("chat_template")
        # AutoProcessor would take the torchvision back end, which resizes differently.
        kind, images = (
            (transformers.Gemma3Processor, Gemma3ImageProcessorPil)
            if self.gemma
            else (transformers.Idefics3Processor, Idefics3ImageProcessorPil)
        )
        self.processor = kind(
            images.from_pretrained(folder),
            self.tokenizer,
            chat_template=template or self.tokenizer.chat_template,
            **{key: value for key, value in settings.items() if key.startswith("image_seq")},
        )
        self.end = "<end_of_turn>" if self.gemma else "<end_of_utterance>"

    def inputs(self, query: Query, images: list[Image.Image]) -> Any:
        slots = [{"type": "image"} for _ in images]
        words = [{"type": "text", "text": query.instruction + query.question}]
        turns = [{"role": "user", "content": slots + words if query.image_first else words + slots}]
        if query.system:
            turns.insert(0, {"role": "system", "content": [{"type": "text", "text": query.system}]})
        return self.processor(
            text=self.processor.apply_chat_template(turns, add_generation_prompt=True),
            images=[images] if images else None,
            return_tensors="pt",
            **(
                {"add_special_tokens": False} if self.gemma else {"do_image_splitting": query.tiles}
            ),
        )

    def answer(self, text: str) -> list[int]:
        return list(
            self.tokenizer.encode(
                ("" if self.gemma else " ") + text + self.end, add_special_tokens=False
            )
        )


def padded(image: Image.Image, mean: list[float]) -> Image.Image:
    side = max(image.size)
    square = Image.new("RGB", (side, side), tuple(int(255 * channel) for channel in mean))
    square.paste(image, ((side - image.width) // 2, (side - image.height) // 2))
    return square


class LlavaTurns:
    """As the models' authors prompt them, which the hub's copies do not all record."""

    FORMATS: ClassVar = {
        "mistral": "[INST] {content} [/INST]",
        "qwen2": "<|user|>\n{content}\n<|assistant|>\n",
        "llama": "{system}USER: {content} ASSISTANT:",
    }

    def __init__(self, folder: Path, config: Any) -> None:
        self.original = config["model_type"] == "llava_mistral"
        self.kind = "mistral" if self.original else config["text_config"].get("model_type", "llama")
        self.end = "<|endoftext|>" if self.kind == "qwen2" else "</s>"
        if self.original:
            self.pieces = sentencepiece.SentencePieceProcessor(str(folder / "tokenizer.model"))
            self.tokenizer = transformers.LlamaTokenizer.from_pretrained(folder)
            self.images = CLIPImageProcessorPil(size={"shortest_edge": 336}, crop_size=336)
        else:
            kind = (
                transformers.Qwen2Tokenizer if self.kind == "qwen2" else transformers.AutoTokenizer
            )
            self.tokenizer = kind.from_pretrained(folder)
            self.images = CLIPImageProcessorPil.from_pretrained(folder)

    def inputs(self, query: Query, images: list[Image.Image]) -> Any:
        text = self.FORMATS[self.kind].format(
            system=query.system and query.system + " ",
            content="<image>\n" * len(images) + query.instruction + query.question,
        )
        slots = (self.images.crop_size["height"] // 14) ** 2
        if self.original:
            first, *others = map(self.pieces.encode, text.split("<image>"))
            ids = [1, *first, *(token for part in others for token in [0] * slots + part)]
        else:
            ids = self.tokenizer.encode(text.replace("<image>", "<image>" * slots))
        squares = [padded(image, self.images.image_mean) for image in images]
        pixels = self.images(squares, return_tensors="pt") if images else {}
        return transformers.BatchFeature({"input_ids": torch.tensor([ids]), **pixels})

    def answer(self, text: str) -> list[int]:
        """What follows the prompt's last token when both are tokenised together."""
        before = "\n" if self.kind == "qwen2" else ":"
        lead = len(self.tokenizer.encode(before))
        gap = "" if self.kind == "qwen2" else " "
        return list(self.tokenizer.encode(before + gap + text + self.end)[lead:])


def as_transformers_llava(original: Any) -> dict[str, Any]:
    """The options with which transformers reads LLaVA-Med in its authors' layout."""
    width = original["mm_hidden_size"]
    vision = {"hidden_size": width, "intermediate_size": 4 * width, "num_hidden_layers": 24}
    vision |= {"num_attention_heads": width // 64, "image_size": 336, "patch_size": 14}
    config = transformers.LlavaConfig(
        text_config=original | {"model_type": "mistral"},
        vision_config=vision,
        image_token_index=0,
        vision_feature_layer=original["mm_vision_select_layer"],
    )
    names = {
        r"^model\.vision_tower\.vision_tower\.vision_model\.": "model.vision_tower.",
        r"^model\.mm_projector\.0\.": "model.multi_modal_projector.linear_1.",
        r"^model\.mm_projector\.2\.": "model.multi_modal_projector.linear_2.",
    }
    names |= {
        rf"^model\.{part}\.": f"model.language_model.{part}."
        for part in ("layers", "embed_tokens", "norm")
    }
    return {"config": config, "key_mapping": names}


@torch.inference_mode()
def log_probabilities(model: Any, inputs: Any, answer: list[int]) -> torch.Tensor:
    """The whole distribution before each of the answer's tokens."""
    ids = torch.cat([inputs["input_ids"], inputs["input_ids"].new_tensor([answer])], dim=1)
    whole = {**inputs, "input_ids": ids, "attention_mask": torch.ones_like(ids)}
    if "token_type_ids" in whole:  # Without them, Gemma's image tokens are silently causal.
        whole["token_type_ids"] = torch.nn.functional.pad(whole["token_type_ids"], (0, len(answer)))
    logits = model(**whole, logits_to_keep=len(answer) + 1).logits[0, :-1]
    return torch.log_softmax(logits.float(), dim=-1)


class PaperPipeline:
    def __init__(
        self, model: str | Path, dtype: torch.dtype, adapter: str = "", device: str = "cpu"
    ) -> None:
        quiet()
        folder = Path(model)
        if not folder.is_dir():
            folder = Path(snapshot_download(str(model), allow_patterns=["config.json"]))
        config = read_json(folder / "config.json")
        llava = config["model_type"].startswith("llava")
        self.turns = (LlavaTurns if llava else TemplateTurns)(folder, config)
        self.tokenizer = self.turns.tokenizer
        kind = (
            transformers.LlavaForConditionalGeneration
            if llava
            else transformers.AutoModelForImageTextToText
        )
        options = as_transformers_llava(config) if config["model_type"] == "llava_mistral" else {}
        self.model = loaded(kind, folder, adapter, dtype=dtype, **options).to(device)

    def inputs(self, query: Query, *, with_image: bool) -> Any:
        images = [Image.open(path).convert("RGB") for path in query.images] if with_image else []
        if query.squash_to:
            side = (query.squash_to, query.squash_to)
            images = [image.resize(side, Image.Resampling.BILINEAR) for image in images]
        return self.turns.inputs(query, images).to(self.model.device, self.model.dtype)

    @torch.inference_mode()
    def generate(self, inputs: Any, limit: int) -> list[int]:
        ids = self.model.generate(**inputs, max_new_tokens=limit, do_sample=False)
        return list(ids[0, inputs["input_ids"].shape[1] :].tolist())

    def log_probabilities(self, inputs: Any, answer: list[int]) -> torch.Tensor:
        return log_probabilities(self.model, inputs, answer)

    def score(self, inputs: Any, answer: list[int]) -> torch.Tensor:
        return self.log_probabilities(inputs, answer)[range(len(answer)), answer]


def green_prompt(folder: Path, text: str) -> list[int]:
    """As GREEN's code wraps it, with SentencePiece's own merges where that is all there is."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    parts = [f"<|user|>\n{text}", "\n<|assistant|>\n", "\n<|assistant|>\n"]
    if (folder / "tokenizer.json").exists():
        return [1, *tokenizer.encode("</s>".join([*parts, ""]), add_special_tokens=False)]
    # From a tokenizer.model, transformers 5 merges runs of spaces in another order.
    pieces = sentencepiece.SentencePieceProcessor(str(folder / "tokenizer.model"))
    first, *later = map(pieces.encode, parts)
    return [
        1,
        *first,
        2,
        *(token for ids in later for token in [*ids[0 if tokenizer.legacy else 1 :], 2]),
    ]
