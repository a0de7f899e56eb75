"""The risk commands, text cases, hidden states and hidden regions, on real weights."""

import itertools
import json
import random
import unittest
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from sklearn.metrics import average_precision_score, brier_score_loss, f1_score, roc_auc_score

from bench import COLOURS, NLI, THINGS, Bench, query, read_csv, write_csv
from paper_pipeline import PaperPipeline, Query

SIGNALS = ["token_uncertainty", "disagreement", "semantic_entropy", "groundedness"]
MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
EXACT = ("--model", MODEL, "--precision", "float32", "--max-new-tokens", 4)


def signal_rows(seed: int, sign: int = 1) -> list[dict[str, Any]]:
    rng = random.Random(seed)
    rows = []
    for number in range(400):
        label = int(rng.random() < 0.35)
        signals = {name: round(sign * label + rng.gauss(0, 1), 6) for name in SIGNALS}
        rows.append({"id": number, "label": label} | signals)
    return rows


class TablesTest(Bench):
    images = 1

    def table_of(self, rows: list[dict[str, Any]]) -> Path:
        return write_csv(self.folder / f"{self.id()}-{len(rows[0])}.csv", rows)

    def test_metrics_are_scikit_learns_however_the_table_was_saved(self) -> None:
        rng = np.random.default_rng(1)
        risk = rng.random(200).round(3)
        label = (rng.random(200) < risk).astype(int)
        clean = self.table_of([{"p": p, "y": y} for p, y in zip(risk, label, strict=True)])
        messy = self.folder / "messy.csv"
        lines = [f"{str(p).replace('.', ',')};{y == 1}" for p, y in zip(risk, label, strict=True)]
        messy.write_text("\r\n".join(["My risks", "", "P;Y", *lines, ";", "0,5;"]), "utf-8-sig")
        options = ("--score", "p", "--label", "y", "--threshold", 0.4)
        ours = self.cebag("risk", "metrics", clean, *options)
        self.assertEqual(self.cebag("risk", "metrics", messy, *options), ours)
        for name, theirs in {
            "auroc": roc_auc_score(label, risk),
            "auprc": average_precision_score(label, risk),
            "brier": brier_score_loss(label, risk),
            "f1": f1_score(label, risk >= 0.4),
            "coverage": (risk <= 0.4).mean(),
            "selective_accuracy": 1 - label[risk <= 0.4].mean(),
        }.items():
            self.assertAlmostEqual(ours[name], theirs, 12, name)
        self.assertIn(
            "no column 'q'", self.refusal("risk", "metrics", clean, "--score=q", "--label=y")
        )

    def test_a_frozen_model_gives_its_fits_risks_and_shows_a_failed_transfer(self) -> None:
        source, model = self.table_of(signal_rows(1)), self.folder / "model"
        fit = self.cebag("risk", "fit", source, "--out", model, "--export", self.folder / "fit")
        self.assertEqual(fit["n"], 60)
        self.assertGreater(fit["auroc"], 0.8)
        applied = {case["id"]: case for case in self.cebag("risk", "apply", model, source)["cases"]}
        for row in read_csv(self.folder / "fit" / "risk_cases.csv"):
            case = applied[row["id"]]
            self.assertEqual(float(row["risk"]), case["risk"])
            self.assertTrue(case["risk_low"] <= case["risk"] <= case["risk_high"])
            self.assertEqual(case["abstain"], case["risk"] > fit["threshold"])

        rows = signal_rows(2, -1)
        rows[0]["groundedness"], rows[1]["groundedness"] = 50, ""
        target = write_csv(self.folder / "target.csv", rows)
        transfer = self.cebag("risk", "apply", model, target)
        self.assertLess(transfer["auroc"], 0.2)
        self.assertTrue(
            all(one["gap"] < 0 < one["gap_where_fitted"] for one in transfer["signals"])
        )
        for case, words in zip(transfer["cases"], ["unlike", "no score"], strict=False):
            self.assertEqual((case["risk"], case["abstain"]), (None, True))
            self.assertIn(words, case["no_risk"])
        other = self.refusal("risk", "apply", model, target, "--model-name", "another")
        self.assertIn("these are by another", other)

    def test_what_cannot_be_learnt_from_leaves_no_model(self) -> None:
        rows, out = signal_rows(1), self.folder / "refused"
        for spoilt, words in [
            (rows[:30], "at least 70 more"),
            ([row | {"label": 1} for row in rows], "20 correct"),
            ([row | {"groundedness": 0.5} for row in rows], "groundedness is constant"),
            ([row | {"groundedness": ""} for row in rows], "ungrounded is missing"),
        ]:
            table = self.table_of(spoilt)
            refusal = self.refusal("risk", "fit", table, "--out", out)
            self.assertIn(words, refusal)
            self.assertIn(table.name, refusal)
            self.assertFalse(out.exists())
        table = self.table_of([row | {"cortex": row["groundedness"]} for row in rows])
        learnt = self.refusal("risk", "fit", table, "--signals", "cortex", "--out", out)
        self.assertIn("would be held out", learnt)
        self.assertIn("left alone", self.refusal("risk", "fit", table, "--out", table))
        self.assertEqual(len(read_csv(table)), 400)


class ModelTest(Bench):
    images = 1

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.pipeline = PaperPipeline(MODEL, torch.float32)

    @torch.inference_mode()
    def states(self, asked: Query, answer: list[int], with_image: bool) -> tuple[torch.Tensor, Any]:
        inputs = dict(self.pipeline.inputs(asked, with_image=with_image))
        ids = torch.cat([inputs["input_ids"], torch.tensor([answer[:-1]])], dim=1)
        inputs |= {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
        output = self.pipeline.model.model(**inputs, output_hidden_states=True)
        return torch.cat(output.hidden_states)[:, -len(answer) :], output.image_hidden_states

    def test_the_pooled_states_are_transformers(self) -> None:
        run = self.folder / "states.cebag"
        self.cebag(*self.evaluation(run, *EXACT, "--limit", 3))
        _, layers, width, numbers = query(run, "SELECT * FROM states")[2]
        self.assertLess(len(numbers), 100_000)
        answer = [id for (id,) in query(run, "SELECT id FROM tokens WHERE case_key = 2")]
        asked = Query((self.folder / "0.png",), self.rows[2]["question"])
        (seeing, image), (blind, _) = (self.states(asked, answer, seen) for seen in (True, False))
        pooled = [
            vector
            for n in np.frombuffer(layers, "<i4")
            for vector in (
                seeing[n, 0],
                seeing[n, -1],
                seeing[n].mean(0),
                blind[n, 0],
                blind[n].mean(0),
            )
        ]
        theirs = torch.stack([*pooled, image.reshape(-1, width).mean(0)])
        ours = torch.frombuffer(bytearray(numbers), dtype=torch.bfloat16).view(-1, width)
        self.assertLess(float(((ours - theirs).norm(dim=1) / theirs.norm(dim=1)).max()), 0.005)

    def test_hiding_a_region_equals_painting_it_out(self) -> None:
        image, painted = self.folder / "0.png", self.folder / "painted.png"
        pixels = np.array(Image.open(image))
        pixels[:48, 24:] = pixels[:48, 24:].mean(axis=(0, 1)).round()
        Image.fromarray(pixels).save(painted)
        asked = ("--image", image, "--question", "What shape is it?")
        ours = self.cebag("ask", *EXACT, *asked, "--hide", "0.25,0,1,0.5", "0,0.9,1,1")
        ids = [token["id"] for token in ours["tokens"]]
        inputs = self.pipeline.inputs(Query((painted,), asked[-1]), with_image=True)
        falls = [token["logp"] for token in ours["tokens"]] - self.pipeline.score(
            inputs, ids
        ).numpy()
        self.assertGreater(abs(falls).max(), 0.1)
        np.testing.assert_allclose(ours["regions"][0]["token_falls"], falls, atol=0.01)
        self.assertEqual(ours["regions"][1]["fall"], 0)
        self.assertIn(
            "not a region", self.refusal("ask", *EXACT, *asked, "--hide", "1,0,0,1", status=2)
        )

    def test_text_cases_give_the_four_signals_and_keep_their_evidence_private(self) -> None:
        rows = [
            {
                "question": f"What colour is the {asked}?",
                "evidence": f"Quixle has a {colour} {thing}.",
            }
            for (thing, colour), asked in itertools.product(
                zip(THINGS, COLOURS, strict=False), THINGS[:2]
            )
        ]
        table, run = write_csv(self.folder / "texts.csv", rows), self.folder / "texts.cebag"
        more = (
            "--detectors",
            "cebag,four_signal,se,vase",
            "--draws",
            2,
            "--nli",
            NLI,
            "--labeller",
            "none",
        )
        self.cebag(*self.evaluation(run, *EXACT, *more, table=table))
        self.assertNotIn(b"Quixle has a red square", run.read_bytes())
        cases = read_csv(self.export(run) / "cases.csv")
        self.assertEqual(len({case["group"] for case in cases}), 4)
        for name in ("cebag", "disagreement", "cluster_entropy", "ungrounded", "se"):
            self.assertGreater(len({float(case[name]) for case in cases}), 1, name)
        self.assertEqual({case["vase"] for case in cases}, {""})
        self.assertLess(float(cases[0]["ungrounded"]), 0)

        alone = self.cebag(
            "ask", *EXACT, "--evidence", rows[0]["evidence"], "--question", rows[0]["question"]
        )
        self.assertAlmostEqual(alone["cebag"], float(cases[0]["cebag"]), 3)
        blind = Query((), rows[0]["question"])
        reading = replace(blind, instruction=f"{rows[0]['evidence']}\n\n{blind.instruction}")
        for key, asked in (("prompt_ids", reading), ("text_prompt_ids", blind)):
            ids = self.pipeline.inputs(asked, with_image=False)["input_ids"]
            self.assertEqual(alone[key], ids[0].tolist())

    def test_doctor_tries_a_sentence_model(self) -> None:
        found = self.cebag("doctor", "--model", "sentence-transformers/all-MiniLM-L6-v2")
        self.assertEqual((found["ok"], found["role"]), (True, "embedder"))
        near, far = (float(check["detail"].split()[-1]) for check in found["checks"][-2:])
        self.assertGreater(near, far + 0.3)

    def test_ask_measures_the_four_signals_of_its_own_answer(self) -> None:
        rng = random.Random(1)
        rows = [
            {name: rng.uniform(0, 2) for name in ("avg_prob", "disagreement", "cluster_entropy")}
            | {"ungrounded": (2 * (n % 2) - 1) * rng.random(), "label": n % 2}
            for n in range(200)
        ]
        table, model = write_csv(self.folder / "four.csv", rows), self.folder / "four"
        self.cebag(
            "risk", "fit", table, "--model-name", MODEL, "--basis=four_signal", "--out", model
        )
        model.write_text(
            json.dumps(json.loads(model.read_text()) | {"settings": {"NLI model": NLI}})
        )
        asked = ("--image", self.folder / "0.png", "--question", "What colour is the square?")
        agreeing, contrary = (
            self.cebag("ask", *EXACT, *asked, "--risk", model, "--evidence", f"It is {colour}.")
            for colour in ("red", "blue, not red")
        )
        self.assertEqual(agreeing["tokens"], contrary["tokens"])
        self.assertLess(agreeing["risk"], 0.5)
        self.assertGreater(contrary["risk"], 0.5)

    def test_ask_gives_the_risk_that_the_run_got_and_refuses_another_protocol(self) -> None:
        rows = [
            {"question": f"Is the {thing} {asked}?", "evidence": f"The {thing} is {colour}."}
            | {"reference": "yes" if asked == colour else "no"}
            for thing, colour, asked in itertools.product(THINGS[:7], COLOURS, COLOURS)
        ]
        table, run = write_csv(self.folder / "many.csv", rows), self.folder / "many.cebag"
        brief = (*EXACT[:-1], 2, "--system", "", "--instruction", "Yes or no: ")
        self.cebag(*self.evaluation(run, *brief, table=table))
        query(run, "UPDATE cases SET review = (question LIKE '%red?' OR question LIKE '%blue?')")
        figures = self.cebag("report", run)["detectors"]
        for name in ("question_only", "probe", "fused"):
            self.assertGreater(figures[name]["auc"], 0.95, name)

        model = self.folder / "fused"
        self.assertEqual(self.cebag("risk", "fit", run, "--out", model)["basis"], "fused")
        applied = self.cebag("risk", "apply", model, run)["cases"][0]
        asked = (
            "--evidence",
            rows[0]["evidence"],
            "--question",
            rows[0]["question"],
            "--risk",
            model,
        )
        self.assertAlmostEqual(self.cebag("ask", *brief, *asked)["risk"], applied["risk"], 2)
        unlike = self.cebag("ask", *brief, *asked, "--image", self.folder / "0.png")
        self.assertEqual((unlike["risk"], unlike["abstain"]), (None, True))
        self.assertIn("image is unlike", unlike["no_risk"])
        self.assertIn("Its instruction", self.refusal("ask", *EXACT, *asked))


if __name__ == "__main__":
    unittest.main()
