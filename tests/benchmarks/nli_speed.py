"""Times NLI in the workbench and in transformers, on distinct pairs of VQA-RAD's texts.

./run oracle python tests/benchmarks/nli_speed.py [PAIRS] [MODEL]
"""

import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

import torch
import transformers as hf
from huggingface_hub import hf_hub_download

PROGRAM = Path(__file__).parents[2] / "build/release/bin/cebag-nli-bench"
CLASSES = ("entailment", "neutral", "contradiction")
PEER_BATCH = 32


def pairs_of_answers(count: int) -> list[tuple[str, str]]:
    """As in clustering: a question with its answer, and the same with one or more others."""
    file = Path(os.environ["CEBAG_DATA"]) / "vqa-rad/VQA_RAD Dataset Public.json"
    rows = json.loads(file.read_bytes())
    answers = [str(row["answer"]) for row in rows if row["answer_type"] == "OPEN"]
    rng = random.Random(1)
    pairs: set[tuple[str, str]] = set()
    while len(pairs) < count:
        row = rng.choice(rows)
        others = rng.sample(answers, rng.randrange(1, 9))
        first = f"{row['question']} {row['answer']}"
        second = f"{row['question']} {', '.join(others)}"
        pairs.add((" ".join(first.split()), " ".join(second.split())))
    return rng.sample(sorted(pairs), count)


def in_workbench(
    name: str, precision: str, pairs: list[tuple[str, str]], per_call: int
) -> tuple[float, torch.Tensor]:
    text = "".join(f"{first}\n{second}\n" for first, second in pairs)
    command = [str(PROGRAM), name, precision, str(per_call)]
    seconds, *values = map(float, subprocess.check_output(command, input=text, text=True).split())
    return seconds, torch.tensor(values).view(-1, 3)


@torch.inference_mode()
def in_transformers(
    folder: Path, precision: str, pairs: list[tuple[str, str]]
) -> tuple[float, torch.Tensor]:
    """At its best: warmed up, and sorted by length so that batches need little padding."""
    tokenizer = hf.AutoTokenizer.from_pretrained(folder)
    model = hf.AutoModelForSequenceClassification.from_pretrained(folder, dtype=precision)
    model(**tokenizer(pairs[:PEER_BATCH], padding=True, return_tensors="pt"))
    start = time.perf_counter()
    order = torch.tensor([len(ids) for ids in tokenizer(pairs).input_ids]).argsort()
    logits = torch.empty(len(pairs), 3)
    for batch in order.split(PEER_BATCH):
        inputs = tokenizer([pairs[index] for index in batch], padding=True, return_tensors="pt")
        logits[batch] = model(**inputs).logits.float()
    columns = {label.lower(): index for index, label in model.config.id2label.items()}
    return time.perf_counter() - start, logits.softmax(1)[:, [columns[name] for name in CLASSES]]


def main(count: str = "1000", name: str = "cross-encoder/nli-deberta-v3-base") -> None:
    hf.logging.set_verbosity_error()
    hf.logging.disable_progress_bar()
    folder = Path(hf_hub_download(name, "config.json", local_files_only=True)).parent
    pairs = pairs_of_answers(int(count))
    lengths = [len(ids) for ids in hf.AutoTokenizer.from_pretrained(folder)(pairs).input_ids]
    print(
        f"{name}, {torch.get_num_threads()} threads, {count} pairs of {min(lengths)} to "
        f"{max(lengths)} tokens, {sum(lengths) / len(lengths):.0f} on average"
    )
    exact = None
    for precision in ("float32", "bfloat16"):
        their_seconds, theirs = in_transformers(folder, precision, pairs)
        exact = theirs if exact is None else exact
        runs = {"transformers": (their_seconds, theirs)}
        for per_call in (len(pairs), 20):
            time.sleep(0.3)  # Idle OpenMP threads spin for a while, on the other's cores.
            runs[f"workbench, {per_call} a call"] = in_workbench(name, precision, pairs, per_call)
        for who, (seconds, probabilities) in runs.items():
            print(
                f"{precision:<9} {who:<23} {seconds:6.2f} s  {their_seconds / seconds:.2f} times  "
                f"within {(probabilities - exact).abs().max():.1e} of transformers' float32, "
                f"{(probabilities.argmax(1) != exact.argmax(1)).sum()} classes changed"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
