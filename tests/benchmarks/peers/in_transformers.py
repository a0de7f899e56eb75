"""transformers' side of compare_speed.py, as a program of its own so that its memory is its own.

in_transformers.py ask MODEL TOKEN_LIMIT DRAWS [DEVICE]    speaks as cebag-ask-bench does
in_transformers.py nli MODEL                               speaks as cebag-nli-bench does
"""

import sys
import time
from itertools import batched
from pathlib import Path

import torch
import transformers as hf
from huggingface_hub import hf_hub_download

from paper_pipeline import PaperPipeline, Query, quiet

NLI_BATCH = 32


def fastest_type(device: str = "cpu") -> torch.dtype:
    """Without instructions for bfloat16, torch takes many times as long in it."""
    native = device != "cpu" or "bf16" in Path("/proc/cpuinfo").read_text()
    return torch.bfloat16 if native else torch.float32


def ask(model: str, limit: str, draws: str, device: str = "cpu") -> None:
    """With draws, as many again stand for those on perturbed copies, without the perturbing."""
    pipeline = PaperPipeline(model, fastest_type(device), device=device)
    print("ready", flush=True)
    for image, question in batched(map(str.strip, sys.stdin), 2, strict=True):
        query = Query((Path(image),), question)
        start = time.perf_counter()
        seeing = pipeline.inputs(query, with_image=True)
        answer = pipeline.generate(seeing, int(limit))
        if draws == "0":
            for inputs in (seeing, pipeline.inputs(query, with_image=False)):
                pipeline.score(inputs, answer).tolist()
        with torch.inference_mode():
            for _ in range(2 * int(draws)):
                pipeline.model.generate(
                    **seeing, max_new_tokens=int(limit), do_sample=True, top_p=0.9, top_k=50
                )
        print(time.perf_counter() - start, len(answer), flush=True)


def nli(name: str) -> None:
    """At its best: warmed up, and sorted by length so that batches need little padding."""
    quiet()
    folder = Path(hf_hub_download(name, "config.json", local_files_only=True)).parent
    pairs = list(batched(map(str.strip, sys.stdin), 2, strict=True))
    tokenizer = hf.AutoTokenizer.from_pretrained(folder)
    model = hf.AutoModelForSequenceClassification.from_pretrained(folder, dtype=fastest_type())
    with torch.inference_mode():
        model(**tokenizer(pairs[:NLI_BATCH], padding=True, return_tensors="pt"))
        start = time.perf_counter()
        order = torch.tensor([len(ids) for ids in tokenizer(pairs).input_ids]).argsort()
        for batch in order.split(NLI_BATCH):
            model(**tokenizer([pairs[index] for index in batch], padding=True, return_tensors="pt"))
    print(time.perf_counter() - start)


if __name__ == "__main__":
    torch.manual_seed(0)
    if sys.argv[1] == "ask":
        ask(*sys.argv[2:])
    else:
        nli(*sys.argv[2:])
