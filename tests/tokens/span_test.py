"""The span detector against the paper's table of features, transformers and PyTorch's GRU."""

import json
import math
import random
import re
import unittest
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers as hf

from bench import MODEL, NLI, Bench, query, write_csv
from paper_pipeline import quiet
from signals_references import source_of
from token_methods import learnt_in

READER = "HuggingFaceTB/SmolLM2-135M-Instruct"
ORGANS = ["liver", "spleen", "kidney", "lung", "heart", "pancreas", "thyroid", "colon"]


def norm(word: str) -> str:
    return word.lower().strip(".,!?;:'\"()")


def wording(context: str, sentences: list[str]) -> list[list[float]]:
    known = [norm(word) for word in context.split()]
    numerals = re.findall(r"\d(?:[\d,.]*\d)?", context)
    placed = [(w, s, at) for s, text in enumerate(sentences) for at, w in enumerate(text.split())]
    plain = [norm(word) for word, _, _ in placed]
    novel = [float(word not in known) for word in plain]
    steps = [0, *np.diff(np.cumsum(novel) / np.arange(1, len(novel) + 1))]
    rows, run = [], 0
    for i, (word, sentence, place) in enumerate(placed):
        number = bool(re.fullmatch(r"[\d,./%$€£]+", word))
        cited = number and any(n in numerals for n in re.findall(r"\d(?:[\d,.]*\d)?", word)[:1])
        run = run + 1 if novel[i] else 0
        so_far = np.mean(novel[: i + 1])
        row = [1 - novel[i], number, word[0].isupper(), len(word) / 20, i / (len(placed) - 1)]
        row += [1 - so_far, so_far, novel[i], cited, number and not cited]
        row += [
            i >= n - 1
            and any(known[j : j + n] == plain[i + 1 - n : i + 1] for j in range(len(known)))
            for n in (2, 3)
        ]
        row += [word[0].isupper() and len(word) > 1 and place > 0, min(run / 10, 1)]
        row += [sentence / (len(sentences) - 1)]
        row += [np.mean(novel[max(0, i + 1 - n) : i + 1]) for n in (5, 10, 20)]
        rows.append([*row, steps[i], steps[i] - steps[i - 1] if i else 0])
    return rows


def entailment(context: str, sentences: list[str]) -> list[list[float]]:
    tokenizer = hf.AutoTokenizer.from_pretrained(source_of(NLI))
    model = hf.AutoModelForSequenceClassification.from_pretrained(source_of(NLI)).float()
    verdicts = []
    for text in sentences:
        head = " ".join(context.split()[:400])
        pair = tokenizer(head, text, truncation="only_first", max_length=512, return_tensors="pt")
        verdict = (
            model(**pair).logits[0].softmax(0).tolist() if len(text.split()) > 2 else [0, 0, 1]
        )
        verdicts += [verdict] * len(text.split())
    against = [verdict[0] for verdict in verdicts]
    steps = [0, *np.diff(against)]
    return [
        [*own, np.mean(against[: i + 1]), steps[i], max(against[max(0, i - 9) : i + 1]), 1 - own[1]]
        for i, own in enumerate(verdicts)
    ]


def expectation(context: str, answer: str) -> list[list[float]]:
    tokenizer = hf.AutoTokenizer.from_pretrained(source_of(READER))
    model = hf.AutoModelForCausalLM.from_pretrained(source_of(READER), dtype=torch.float32)
    lead = f"Context: {context[:2000]}\n\nOutput: "
    read = tokenizer(lead + answer, return_offsets_mapping=True)
    ids = read["input_ids"]
    logs = model(torch.tensor([ids])).logits[0].log_softmax(-1)
    rows = []
    for word in re.finditer(r"\S+", answer):
        start, end = (len(lead) + at for at in word.span())
        own = [at for at, (a, b) in enumerate(read["offset_mapping"]) if a < end and b > start]
        logp = np.mean([logs[at - 1, ids[at]] for at in own])
        entropy = np.mean([-(logs[at - 1].exp() * logs[at - 1]).sum() for at in own])
        ranks = [int((logs[at - 1] > logs[at - 1, ids[at]]).sum()) for at in own]
        rows.append([logp, entropy, math.log1p(np.mean(ranks)), math.log1p(max(ranks)), 1, logp])
    return rows


def network(learnt: dict[str, Any], features: Any) -> Any:
    weights = {name: torch.from_numpy(array) for name, array in learnt.items()}
    gru = torch.nn.GRU(33, 64, num_layers=2, bidirectional=True)
    for name, parameter in gru.named_parameters():
        kind, side, layer, *reverse = name.split("_")
        both = weights[f"gru{layer[1]}.{'input' if side == 'ih' else 'hidden'}.{kind}"]
        parameter.copy_(both.reshape(2, *parameter.shape)[len(reverse)])
    rows = gru(torch.tensor(features, dtype=torch.float32))[0]
    rows = torch.nn.functional.gelu(rows @ weights["head.weight"].T + weights["head.bias"])
    return (rows @ weights["out.weight"].T + weights["out.bias"] - weights["threshold"])[:, 0]


def corpus() -> list[dict[str, Any]]:
    """Half of the answers give a size that their evidence does not."""
    chance = random.Random(1)
    rows = []
    for number in range(24):
        organ, size = ORGANS[number % 8], 10 + number
        for generator, said in (("a", size), ("b", size + chance.randint(30, 60))):
            answer = f"The {organ} measures {said} cm."
            start = answer.index(str(said))
            rows.append(
                {
                    "Evidence": f"The {organ} measures {size} cm.",
                    "Answer": answer,
                    "Spans": "" if said == size else f"{start}-{start + 2}",
                    "Model": generator if number % 2 else "c",
                }
            )
    return rows


class SpanTest(Bench):
    images = 1

    @classmethod
    def training(cls, table: Path, out: Path) -> list[object]:
        models = ["--nli", NLI, "--features", "published", "--precision", "float32"]
        return ["train", table, "--detector", "span", *models, "--out", out]

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        quiet()
        cls.spans = write_csv(cls.folder / "QUIXLE.csv", corpus())
        cls.file = cls.folder / "span.cebag-detector"
        cls.found = cls.cebag(*cls.training(cls.spans, cls.file), "--seeds", 2, "--controls")

    def test_it_learns_repeats_and_keeps_its_features(self) -> None:
        self.assertEqual(len(self.found["figures"]), 5)
        for figure in self.found["figures"]:
            self.assertGreater(figure["auc"], 0.9, figure["name"])
        self.assertNotIn("QUIXLE", self.file.read_text())
        store = next((self.folder / "data").rglob("span-features.sqlite"))
        self.assertNotIn(b"measures", store.read_bytes())
        kept = query(store, "SELECT * FROM outputs ORDER BY 1")
        self.assertEqual(len(kept), 2 * len(corpus()))

        # As if it had been stopped while reading.
        query(store, "DELETE FROM outputs WHERE rowid > 40")
        backwards = write_csv(self.folder / "backwards.csv", corpus()[::-1])
        self.cebag(*self.training(backwards, self.folder / "again"))
        self.assertEqual((self.folder / "again").read_bytes(), self.file.read_bytes())
        self.assertEqual(query(store, "SELECT * FROM outputs ORDER BY 1"), kept)

    def test_its_marks_are_those_of_the_papers_features_and_network(self) -> None:
        # Past both the NLI model's 512 tokens and the language model's 2,000 characters.
        context = " ".join(
            f"Dr Müller saw the {ORGANS[at % 8]} (no. {at}), of 1,2{at}.5 µm." for at in range(50)
        )
        sentences = ["Dr Müller saw the liver, of 1,20.5 µm or 77% in Köln.", "Quite so."]
        sentences += ["It costs €12 (perhaps) and nobody had ever heard of such a very odd thing."]
        answer = " ".join(sentences)
        with torch.no_grad():
            parts = wording(context, sentences), entailment(context, sentences)
            features = np.hstack([*parts, expectation(context, answer)])
            expected = network(learnt_in(self.file), features)
        self.assertEqual(features.shape[1], 33)
        options = ("--nli", NLI, "--span", self.file, "--precision", "float32")
        words = self.cebag("audit", *options, "--answer", answer, "--evidence", context)["words"]
        self.assertEqual([answer[word["start"] : word["end"]] for word in words], answer.split())
        np.testing.assert_allclose([word["mark"] for word in words], expected, atol=2e-4)

        alone = self.cebag("audit", *options, "--answer", answer)
        self.assertEqual(alone["words"], [])
        self.assertIn("there is none", alone["words_unmarked"])

    def test_it_is_a_line_of_a_benchmark_whose_labels_have_spans(self) -> None:
        rows = [
            {
                "id": at,
                "question": "How large?",
                "evidence": row["Evidence"],
                "given": row["Answer"],
            }
            | {"label": int(bool(row["Spans"])), "spans": row["Spans"]}
            for at, row in enumerate(corpus()[:24])
        ]
        table = write_csv(self.folder / "given.csv", rows)
        run = self.folder / "given.cebag"
        options = ["--answers", "given", "--labeller", "import", "--labeller-file", table]
        options += ["--model", MODEL, "--span", self.file, "--detectors", "role_break"]
        results = self.cebag(*self.evaluation(run, *options, table=table))["detectors"]
        self.assertGreater(results["span"]["auc"], 0.9)
        export = self.export(run)
        self.assertIn("labelled spans (12)", (export / "methods.txt").read_text())
        self.assertIn(",span,", (export / "marks.csv").read_text())

    def test_a_fault_names_its_row_and_nothing_is_overwritten(self) -> None:
        rows = corpus()
        rows[2]["Spans"] = json.dumps([{"start": 4, "end": 400}])
        table = write_csv(self.folder / "faulty.csv", rows)
        refusal = self.refusal(*self.training(table, self.folder / "unused"))
        self.assertIn("faulty.csv, row 4: Its span [4,400] does not lie", refusal)
        self.assertIn("left alone", self.refusal(*self.training(self.spans, table)))
        self.assertIn(
            "no detector", self.refusal("train", table, "--detector", "x", "--out", "y", status=2)
        )


if __name__ == "__main__":
    unittest.main()
