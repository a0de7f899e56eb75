"""Records transformers' sentence embeddings, and the risk model's signals by their definitions.

signals_references.py FOLDER
"""

import json
import sys
import unicodedata
from pathlib import Path
from typing import Any

import torch
import transformers as hf
from huggingface_hub import hf_hub_download

from text_references import TEXTS, random_texts

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
NLI = "cross-encoder/nli-deberta-v3-small"
FILLER = [f"Level {n} of the spine shows no fracture and no loss of height." for n in range(22)]
# The texts are given as sentences, so that no splitter of ours is needed.
QUERIES: list[dict[str, Any]] = [
    {
        "question": "Where is the effusion?",
        "answer": ["It is on the left.", "It is small."],
        "draws": [
            (["It is on the left."], -1.0),
            (["it is on the LEFT"], -2.5),
            (["On the right side.", "It is large."], -0.7),
            (["The effusion is on the left."], -3.0),
            (["There is no effusion."], -4.0),
        ],
        "passage": [*FILLER, "There is a small effusion on the left."],
    },
    {
        "question": "Is the heart enlarged?",
        "answer": ["Yes, the heart is enlarged."],
        "draws": [(["Yes."], -900.0), (["No."], -901.0), (["Yes."], -900.0)],
        "passage": ["The heart is of normal size."],
    },
]


def is_settled(letter: str) -> bool:
    """The tokenizers library has old Unicode tables, and so classes newer characters otherwise."""
    return unicodedata.category(letter) == unicodedata.ucd_3_2_0.category(letter)


def source_of(name: str) -> Path:
    return Path(hf_hub_download(name, "config.json", local_files_only=True)).parent


class Helpers:
    def __init__(self) -> None:
        self.words = hf.AutoTokenizer.from_pretrained(source_of(EMBEDDER))
        self.embedder = hf.AutoModel.from_pretrained(source_of(EMBEDDER))
        self.pairs = hf.AutoTokenizer.from_pretrained(source_of(NLI))
        self.nli = hf.AutoModelForSequenceClassification.from_pretrained(source_of(NLI))

    def embed(self, text: str) -> torch.Tensor:
        mean = self.embedder(**self.words(text, return_tensors="pt")).last_hidden_state[0].mean(0)
        return mean / mean.norm()

    def classes(self, premise: str, hypothesis: str) -> dict[str, float]:
        shares = (
            self.nli(**self.pairs(premise, hypothesis, return_tensors="pt")).logits[0].softmax(0)
        )
        return {name: float(shares[index]) for index, name in self.nli.config.id2label.items()}


def semantic_entropy(helpers: Helpers, question: str, draws: list[tuple[str, float]]) -> float:
    def same(one: str, other: str) -> bool:
        both = [
            (f"{question} {one}", f"{question} {other}"),
            (f"{question} {other}", f"{question} {one}"),
        ]
        return one.lower().strip(".") == other.lower().strip(".") or all(
            helpers.classes(*pair)["entailment"] >= 0.5 for pair in both
        )

    clusters: dict[str, list[float]] = {}
    for text, logp in draws:
        first = next((first for first in clusters if same(first, text)), text)
        clusters.setdefault(first, []).append(logp)
    masses = [torch.tensor(logps).double().logsumexp(0) for logps in clusters.values()]
    return float(torch.special.entr(torch.stack(masses).softmax(0)).sum())


def signals(helpers: Helpers, query: dict[str, Any]) -> dict[str, Any]:
    chunks = [query["passage"][0]]
    for sentence in query["passage"][1:]:
        joined = f"{chunks[-1]} {sentence}"
        chunks[-1:] = [joined] if len(joined) <= 1200 else [chunks[-1], sentence]
    cosines = [
        max(float(helpers.embed(own) @ helpers.embed(other)) for other in draw)
        for own in query["answer"]
        for draw, _ in query["draws"]
    ]
    verdicts = [[helpers.classes(chunk, own) for chunk in chunks] for own in query["answer"]]
    supports = [max(one["entailment"] - one["contradiction"] for one in row) for row in verdicts]
    draws = [(" ".join(draw), logp) for draw, logp in query["draws"]]
    return {
        "question": query["question"],
        "answer": " ".join(query["answer"]),
        "passage": " ".join(query["passage"]),
        "draws": draws,
        "disagreement": 1 - sum(cosines) / len(cosines),
        "semantic_entropy": semantic_entropy(helpers, query["question"], draws),
        "support": sum(supports) / len(supports),
    }


@torch.no_grad()
def main(folder: Path) -> None:
    hf.logging.set_verbosity_error()
    hf.logging.disable_progress_bar()
    helpers = Helpers()
    texts = [*TEXTS, "a [SEP] b[CLS]", "Œdème İ ΣΑΣ", "x" * 101, "5\xa0µg", *random_texts(2000)]
    texts = ["".join(filter(is_settled, text)) for text in texts]
    sentences = ["", "Yes.", "A 3 µm “opacity”, 左肺.", " ".join(FILLER[:15])]
    cases = {
        "tokens": [
            {"text": text, "ids": helpers.words(text, split_special_tokens=True).input_ids}
            for text in texts
        ],
        "embeddings": [
            {"text": text, "vector": helpers.embed(text).tolist()} for text in sentences
        ],
        "signals": [signals(helpers, query) for query in QUERIES],
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "cases.json").write_text(json.dumps(cases))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
