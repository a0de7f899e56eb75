"""CEBaG's passes as the paper makes them, in transformers, for a SmolVLM checkpoint."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import snapshot_download
from PIL import Image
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


def vqa_rad_queries(count: int, start: int = 0) -> list[Query]:
    """The first test question on each image of VQA-RAD, in the file's order."""
    folder = Path(os.environ.get("CEBAG_DATA", "")) / "vqa-rad"
    if not folder.is_dir():
        print(f"{folder} is missing; see docs/development.md")
        sys.exit(1 if "CEBAG_REQUIRE_DATA" in os.environ else SKIPPED)
    first: dict[str, Query] = {}
    for row in json.loads((folder / "VQA_RAD Dataset Public.json").read_bytes()):
        if row["phrase_type"].startswith("test_"):
            image = folder / "VQA_RAD Image Folder" / row["image_name"]
            first.setdefault(row["image_name"], Query((image,), row["question"].strip()))
    return list(first.values())[start : start + count]


class PaperPipeline:
    def __init__(self, model: str, dtype: torch.dtype) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        folder = Path(snapshot_download(model, allow_patterns=["config.json"]))
        # AutoProcessor would take the torchvision back end, which resizes differently.
        self.processor = transformers.Idefics3Processor(
            Idefics3ImageProcessorPil.from_pretrained(folder),
            transformers.AutoTokenizer.from_pretrained(folder),
            image_seq_len=json.loads((folder / "processor_config.json").read_bytes())[
                "image_seq_len"
            ],
            chat_template=json.loads((folder / "chat_template.json").read_bytes())["chat_template"],
        )
        self.model = transformers.AutoModelForImageTextToText.from_pretrained(folder, dtype=dtype)

    def inputs(self, query: Query, *, with_image: bool) -> Any:
        images = [Image.open(path).convert("RGB") for path in query.images] if with_image else []
        if query.squash_to:
            side = (query.squash_to, query.squash_to)
            images = [image.resize(side, Image.Resampling.BILINEAR) for image in images]
        slots = [{"type": "image"} for _ in images]
        words = [{"type": "text", "text": query.instruction + query.question}]
        turns = [{"role": "user", "content": slots + words if query.image_first else words + slots}]
        if query.system:
            turns.insert(0, {"role": "system", "content": [{"type": "text", "text": query.system}]})
        return self.processor(
            text=self.processor.apply_chat_template(turns, add_generation_prompt=True),
            images=[images] if images else None,
            do_image_splitting=query.tiles,
            return_tensors="pt",
        ).to(self.model.dtype)

    @torch.inference_mode()
    def generate(self, inputs: Any, limit: int) -> list[int]:
        ids = self.model.generate(**inputs, max_new_tokens=limit, do_sample=False)
        return list(ids[0, inputs["input_ids"].shape[1] :].tolist())

    @torch.inference_mode()
    def log_probabilities(self, inputs: Any, answer: list[int]) -> torch.Tensor:
        """The whole distribution before each of the answer's tokens."""
        ids = torch.cat([inputs["input_ids"], torch.tensor([answer])], dim=1)
        whole = {**inputs, "input_ids": ids, "attention_mask": torch.ones_like(ids)}
        logits = self.model(**whole, logits_to_keep=len(answer) + 1).logits[0, :-1]
        return torch.log_softmax(logits.float(), dim=-1)

    def score(self, inputs: Any, answer: list[int]) -> torch.Tensor:
        return self.log_probabilities(inputs, answer)[range(len(answer)), answer]
