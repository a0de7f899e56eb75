"""Saves stand-ins for the paper's models, and what transformers and PEFT compute from them.

checkpoints_references.py FOLDER
"""

import os
import shutil
import sys
import warnings
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
import torch
import transformers as hf
from PIL import Image

import stand_ins
from nli_references import PAIRS, classified
from paper_pipeline import (
    PaperPipeline,
    Query,
    green_prompt,
    loaded,
    log_probabilities,
    public_data,
    quiet,
)
from stand_in_tokenizers import write_json

MODELS = {
    "medgemma-4b-it": stand_ins.medgemma,
    "medgemma-1.5-4b-it": stand_ins.medgemma_in_transformers_5,
    "gemma-3-4b-it": stand_ins.sparse_gemma,
    "llava-med-hf": stand_ins.llava_med,
    "llava-med": stand_ins.original_llava_med,
    "huatuo": stand_ins.huatuo,
    "llava-1.5": stand_ins.llava_on_llama,
}
ADAPTERS: dict[str, tuple[str, dict[str, Any]]] = {
    # As in Google's recipe for tuning MedGemma.
    "lora": (
        "medgemma-4b-it",
        {"target_modules": "all-linear", "modules_to_save": ["lm_head", "embed_tokens"]},
    ),
    "lora-on-a-tied-table": ("medgemma-4b-it", {"target_modules": ["embed_tokens", "v_proj"]}),
    "rslora": (
        "llava-med-hf",
        {
            "target_modules": ["q_proj", "down_proj", "patch_embedding", "lm_head"],
            "modules_to_save": ["multi_modal_projector"],
            "use_rslora": True,
            "rank_pattern": {"down_proj": 2},
            "alpha_pattern": {r"layers\.1\.self_attn\.q_proj": 20},
            "bias": "lora_only",
        },
    ),
    "dora": (
        "llava-med-hf",
        {"target_modules": ["k_proj", "up_proj"], "use_dora": True, "safetensors": False},
    ),
}
ANSWER = "A 3 µm “opacity”,  左肺.\nNo effusion."
GREEDY_TOKENS = 4
CT_RANGES = [(-1024, 1024), (-135, 215), (0, 80)]


def save_images(folder: Path) -> dict[str, Path]:
    """Noise at several scales, which no resizing smooths away."""
    rng = np.random.default_rng(0)
    files = {}
    for name, (width, height, mode) in {
        "wide": (301, 180, "RGB"),
        "tall": (95, 240, "L"),
        "radiograph": (2481, 3507, "L"),
    }.items():
        coarse = Image.fromarray(rng.integers(256, size=(9, 9, 3), dtype=np.uint8))
        fine = Image.fromarray(rng.integers(256, size=(height, width, 3), dtype=np.uint8))
        files[name] = folder / f"{name}.tif"
        Image.blend(coarse.resize(fine.size), fine, 0.3).convert(mode).save(files[name])

    slice_ = pydicom.dcmread(
        shutil.copyfile(next(public_data("dicom").rglob("CT_small.dcm")), folder / "ct.dcm")
    )
    units = pydicom.pixels.apply_rescale(slice_.pixel_array, slice_)
    planes = [(units.clip(low, high) - low) / (high - low) * 255 for low, high in CT_RANGES]
    files["ct"] = folder / "ct.png"
    Image.fromarray(np.stack(planes, axis=-1).round().astype(np.uint8)).save(files["ct"])
    return files


def case(pipeline: PaperPipeline, query: Query, *, greedy: bool = False) -> dict[str, Any]:
    seeing, blind = (pipeline.inputs(query, with_image=seen) for seen in (True, False))
    ids = [] if greedy else pipeline.turns.answer(ANSWER)
    while greedy and len(ids) < GREEDY_TOKENS:
        ids.append(int(pipeline.log_probabilities(seeing, [*ids, 5])[-1].argmax()))
    return asdict(query) | {
        "images": [str(path) for path in query.images],
        "answer": None if greedy else ANSWER,
        "prompt_ids": seeing["input_ids"][0].tolist(),
        "text_prompt_ids": blind["input_ids"][0].tolist(),
        "ids": ids,
        "logp": pipeline.score(seeing, ids).tolist(),
        "logp_text": pipeline.score(blind, ids).tolist(),
    }


def cases(pipeline: PaperPipeline, name: str, images: dict[str, Path]) -> list[dict[str, Any]]:
    usual = Query((images["wide"],), "Is the left lung clear? 有结节吗？")
    found = [case(pipeline, usual)]
    if name in MODELS and "gemma" in name:
        # The first image lies across the edge of the answer's window.
        long = replace(usual, question="Is there a mass in the left lung? " * 100 + "Where?")
        found.append(case(pipeline, long))
        assert 1024 + 20 < len(found[-1]["prompt_ids"]) < 1024 + 256
    if name in ("medgemma-4b-it", "llava-med-hf", "llava-med", "huatuo", "llava-1.5"):
        two = replace(usual, images=(images["tall"], images["wide"]), system="", instruction=" ")
        vase = replace(usual, images=(images["tall"],), image_first=False, squash_to=512)
        found += [case(pipeline, two), case(pipeline, vase)]
    if name in ("medgemma-4b-it", "llava-med-hf"):
        found.append(case(pipeline, usual, greedy=True))
    return found


def save_view(pipeline: PaperPipeline, image: Path, file: Path) -> None:
    """The processor's output, taken back to grey levels."""
    pixels = pipeline.inputs(Query((image,), "?"), with_image=True)["pixel_values"][0]
    turns: Any = pipeline.turns
    settings = turns.images if hasattr(turns, "images") else turns.processor.image_processor
    levels = pixels.permute(1, 2, 0) * torch.tensor(settings.image_std) + torch.tensor(
        settings.image_mean
    )
    Image.fromarray((255 * levels).round().byte().numpy()).save(file)


def judge_case(folder: Path) -> dict[str, Any]:
    text = "Objective: compare.\n\n    1. Reference:\n        a 3 µm  mass\n    "
    prompt = green_prompt(folder, text)
    model = loaded(hf.AutoModelForCausalLM, folder, dtype=torch.float32)
    inputs = {"input_ids": torch.tensor([prompt])}
    ids = model.generate(**inputs, max_new_tokens=6, do_sample=False)[0, len(prompt) :].tolist()
    logp = log_probabilities(model, inputs, ids)[range(len(ids)), ids].tolist()
    return {"text": text, "prompt_ids": prompt, "ids": ids, "logp": logp}


class Intruder:
    """Python would make this folder on loading it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def __reduce__(self) -> tuple[Any, tuple[str]]:
        return os.mkdir, (str(self.folder),)


@torch.no_grad()
def main(out: Path) -> None:
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    quiet()
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    images = save_images(out)
    answers = {}
    for name, save in MODELS.items():
        save(out / name)
        pipeline = PaperPipeline(out / name, torch.float32)
        answers[name] = cases(pipeline, name, images)
        for image in {"medgemma-1.5-4b-it": images, "llava-med-hf": list(images)[:3]}.get(name, []):
            save_view(pipeline, images[image], out / f"{name}.{image}.tif")
    for name, (base, options) in ADAPTERS.items():
        stand_ins.adapter(out / name, out / base, **options)
        answers[name] = cases(
            PaperPipeline(out / base, torch.float32, str(out / name)), name, images
        )

    script = ["<unused94>", "▁lung", "▁left", "<unused95>", "▁the", "▁liver", "<end_of_turn>"]
    stand_ins.scripted_gemma(out / "thinker", script)
    stand_ins.green(out / "green")
    stand_ins.scripted_green(
        out / "stern-green",
        "[Clinically Significant Errors]:\n(a) False: 1. a\n\n[Matched Findings]:\n1. b",
    )
    stand_ins.deberta(out / "deberta")
    stand_ins.deberta(out / "deberta-unzipped", zipped=False)
    classifier = loaded(hf.AutoModelForSequenceClassification, out / "deberta", dtype=torch.float32)
    pairs = classified(classifier, hf.AutoTokenizer.from_pretrained(out / "deberta"), PAIRS[:-1])
    torch.save({"weight": Intruder(out / "intruded")}, out / "intruder.bin")
    write_json(
        out / "cases.json", {"answers": answers, "judge": judge_case(out / "green"), "pairs": pairs}
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
