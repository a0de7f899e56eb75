"""Times a question in the workbench and in the paper's pipeline, case by case in one run.

./run oracle python tests/benchmarks/ask_speed.py [CASES] [MODEL]
"""

import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import torch

from paper_pipeline import PaperPipeline, Query, vqa_rad_queries

TOKEN_LIMIT = 40
PROGRAM = Path(__file__).parents[2] / "build/release/bin/cebag-ask-bench"
FURTHER_QUESTION = "Which imaging modality is this?"


def in_transformers(pipeline: PaperPipeline, query: Query) -> tuple[float, int]:
    start = time.perf_counter()
    seeing = pipeline.inputs(query, with_image=True)
    answer = pipeline.generate(seeing, TOKEN_LIMIT)
    pipeline.score(seeing, answer)
    pipeline.score(pipeline.inputs(query, with_image=False), answer)
    return time.perf_counter() - start, len(answer)


def in_workbench(program: subprocess.Popen[str], query: Query) -> tuple[float, int]:
    assert program.stdin and program.stdout
    print(query.images[0], query.question, sep="\n", file=program.stdin, flush=True)
    seconds, length = program.stdout.readline().split()
    return float(seconds), int(length)


def main(cases: str = "30", model: str = "HuggingFaceTB/SmolVLM-500M-Instruct") -> None:
    # Other images than those of the parity test; the first only warms both sides up.
    queries = vqa_rad_queries(int(cases) + 1, start=100)
    pipeline = PaperPipeline(model, torch.bfloat16)
    times: dict[str, list[tuple[float, ...]]] = {"new image": [], "further question": []}
    with subprocess.Popen(
        [PROGRAM, model, str(TOKEN_LIMIT)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as program:
        for first in queries:
            further = replace(first, question=FURTHER_QUESTION)
            for rows, query in zip(times.values(), (first, further), strict=True):
                time.sleep(0.3)  # Idle OpenMP threads spin for a while, on the other's cores.
                ours = in_workbench(program, query)
                time.sleep(0.3)
                rows.append(ours + in_transformers(pipeline, query))

    print(f"{model}, bfloat16, {torch.get_num_threads()} threads, means of {cases} cases")
    for work, rows in times.items():
        seconds, length, their_seconds, their_length = torch.tensor(rows[1:]).mean(dim=0).tolist()
        print(
            f"{work:<18} workbench {seconds:.3f} s ({length:.1f} tokens)  transformers "
            f"{their_seconds:.3f} s ({their_length:.1f} tokens)  "
            f"{their_seconds / seconds:.2f} times"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
