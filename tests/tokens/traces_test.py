"""Traces against transformers' own states, and the detectors and guides that are built on them.

With CEBAG_MIXTURE set to a hub id, that mixture of experts takes the place of the random one.
"""

import json
import os
import shutil
import unittest
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers as hf
from huggingface_hub import snapshot_download
from safetensors.torch import load_file, save_file
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import token_methods as methods
from bench import MODEL, Bench, query, read_csv, write_csv
from engine_references import randomised
from paper_pipeline import PaperPipeline, Query, loaded, log_probabilities

GRANITE = "ibm-granite/granite-3.1-1b-a400m-instruct"
EXACT = ("--precision", "float32")
DETECTORS = ["cortex", "role_break", "d_score", "uniprobe", "uniprobe_stream"]


def traces_of(run: Path, key: int) -> dict[str, Any]:
    found = query(run, f'SELECT tap, "rows", numbers FROM traces WHERE case_key = {key}')
    return {
        tap: (np.frombuffer(numbers, "<u2").astype("<u4") << 16).view("<f4").reshape(rows, -1)
        for tap, rows, numbers in found
    }


def answer_of(run: Path, key: int) -> list[int]:
    return [row[0] for row in query(run, f"SELECT id FROM tokens WHERE case_key = {key}")]


def expected_of(seen: Any, blind: Any, evidence: Any, user: Any, *, grid: bool) -> dict[str, Any]:
    return {
        "shift": methods.shift(seen, blind),
        "roles": methods.roles(seen, evidence, user),
        "spectra": methods.spectra(seen),
    } | methods.graph(seen, evidence, user, grid=grid)


class TraceBench(Bench):
    def assert_traces(self, ours: dict[str, Any], expected: dict[str, Any]) -> None:
        self.assertEqual(set(ours), set(expected))
        for tap, theirs in expected.items():
            with self.subTest(tap):
                # They are stored in bfloat16, which keeps 8 bits.
                floor = 2e-3 * float(theirs.abs().mean())
                np.testing.assert_allclose(ours[tap], theirs, rtol=2**-7, atol=floor)

    def compare_with_images(self, paper: Any, run: Path, key: int, row: dict[str, str]) -> None:
        asked = Query((self.folder / row["image"],), row["question"])
        answer = answer_of(run, key)
        seen, blind = (paper.inputs(asked, with_image=shown) for shown in (True, False))
        ids = seen["input_ids"][0].tolist()
        evidence = [at for at, id in enumerate(ids) if id == paper.model.config.image_token_id]
        user = methods.positions_of(paper.tokenizer, ids, asked.instruction + asked.question)
        both = [methods.insides_of(paper.model, inputs, answer) for inputs in (seen, blind)]
        self.assert_traces(traces_of(run, key), expected_of(*both, evidence, user, grid=True))


class OtherFamiliesTest(TraceBench):
    images = 1

    def mixture(self) -> Path:
        if "CEBAG_MIXTURE" in os.environ:
            return Path(snapshot_download(os.environ["CEBAG_MIXTURE"]))
        source = snapshot_download(GRANITE, allow_patterns=["*config.json", "tokenizer.json"])
        folder = self.folder / "mixture"
        shutil.copytree(source, folder, ignore=shutil.ignore_patterns("*.safetensors"))
        config = json.loads((folder / "config.json").read_bytes())
        config |= {"hidden_size": 96, "intermediate_size": 24, "num_hidden_layers": 3}
        config |= {"num_attention_heads": 4, "num_key_value_heads": 2, "attention_multiplier": 0.3}
        config |= {"num_local_experts": 6, "num_experts_per_tok": 3, "embedding_multiplier": 1.5}
        torch.manual_seed(1)
        with torch.no_grad():
            model = randomised(hf.GraniteMoeForCausalLM(hf.GraniteMoeConfig(**config)))
        model.save_pretrained(self.folder / "saved")
        (folder / "config.json").write_text(json.dumps(config))
        save_file(load_file(self.folder / "saved/model.safetensors"), folder / "model.safetensors")
        return folder

    def test_a_mixture_of_experts_on_a_passage(self) -> None:
        folder = self.mixture()
        rows = [
            {"evidence": "A small left effusion is seen.", "question": "Which side?"},
            {"evidence": "The liver measures 19 cm, and is fatty.", "question": "How large is it?"},
        ]
        table = write_csv(self.folder / "texts.csv", rows)
        tokenizer = hf.AutoTokenizer.from_pretrained(folder)
        model = loaded(hf.AutoModelForCausalLM, folder, dtype=torch.float32)
        for kernels in ("own", "portable"):
            self.environment["CEBAG_KERNELS"] = kernels
            run = self.folder / f"{kernels}.cebag"
            options = ("--model", folder, "--detectors", "tokens", "--labeller", "none", *EXACT)
            self.cebag(*self.evaluation(run, *options, table=table))
            for key, row in enumerate(rows):
                self.compare_on_passage(model, tokenizer, run, key, row)
        del self.environment["CEBAG_KERNELS"]

    def compare_on_passage(self, model: Any, tokenizer: Any, run: Path, key: int, row: Any) -> None:
        asked = Query((), row["question"])
        words = asked.instruction + asked.question
        seen, blind = (
            tokenizer.apply_chat_template(
                [{"role": "system", "content": asked.system}, {"role": "user", "content": text}],
                add_generation_prompt=True,
                return_tensors="pt",
            )
            for text in (f"{row['evidence']}\n\n{words}", words)
        )
        answer = answer_of(run, key)
        whole = log_probabilities(model, seen, answer)
        self.assertEqual(whole.argmax(1).tolist(), answer)
        ours = query(run, f"SELECT logp FROM tokens WHERE case_key = {key}")
        np.testing.assert_allclose(np.ravel(ours), whole[range(len(answer)), answer], atol=2e-3)

        ids = seen["input_ids"][0].tolist()
        evidence = methods.positions_of(tokenizer, ids, row["evidence"])
        user = methods.positions_of(tokenizer, ids, "\n\n" + words)
        both = [methods.insides_of(model, inputs, answer) for inputs in (seen, blind)]
        expected = expected_of(*both, evidence, user, grid=False)
        expected["routing"] = methods.routing(both[0], model.config)
        self.assert_traces(traces_of(run, key), expected)

    def test_gemma_past_its_sliding_window(self) -> None:
        folder = self.folder / "gemma"
        shutil.copytree(Path(os.environ["CEBAG_REFERENCES"]) / "checkpoints/medgemma-4b-it", folder)
        config = json.loads((folder / "config.json").read_bytes())
        config["text_config"]["sliding_window"] = 270
        (folder / "config.json").write_text(json.dumps(config))
        run = self.folder / "gemma.cebag"
        options = ("--model", folder, "--detectors", "tokens", "--limit", 1, *EXACT)
        self.cebag(*self.evaluation(run, *options))
        self.compare_with_images(PaperPipeline(folder, torch.float32), run, 0, self.rows[0])


class RealWeightsTest(TraceBench):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.traced = cls.folder / "traced.cebag"
        process = cls.start(*cls.evaluation(cls.traced, "--detectors", "tokens", "--json", *EXACT))
        out, cls.errors = process.communicate()
        assert process.returncode == 0, cls.errors
        cls.results = json.loads(out)
        cls.paper = PaperPipeline(MODEL, torch.float32)

    def trained(self, detector: str) -> Path:
        file = self.folder / f"{detector}.cebag-detector"
        if not file.exists():
            self.cebag("train", self.traced, "--detector", detector, "--out", file, *EXACT)
        return file

    def asking(self, row: dict[str, str]) -> list[object]:
        image = self.folder / row["image"]
        given = ["--image", image, "--question", row["question"], "--max-new-tokens", 6]
        return ["ask", "--model", MODEL, *given, *EXACT]

    def test_traces_are_those_of_transformers(self) -> None:
        for key in (0, 21):
            self.compare_with_images(self.paper, self.traced, key, self.rows[key])

    def test_traces_change_no_answer_and_can_be_added_later(self) -> None:
        run = self.folder / "later.cebag"

        def in_shards(*more: str) -> None:
            shards = [self.folder / f"shard{i}.cebag" for i in range(2)]
            for i, shard in enumerate(shards):
                self.cebag(*self.evaluation(shard, "--shard", f"{i}/2", *more, *EXACT))
            self.cebag("merge", *shards, "--out", run)

        in_shards()
        self.assertEqual(query(run, "SELECT * FROM traces"), [])
        self.assertNotIn(("traces",), query(run, "SELECT stage FROM work"))
        for table in ("tokens", "answers", "states"):
            sql = f"SELECT * FROM {table} ORDER BY 1, 2"
            self.assertEqual(query(run, sql), query(self.traced, sql))
        untraced = ("train", run, "--detector", "cortex", "--out", self.folder / "none")
        self.assertIn("has no traces for CORTEX", self.refusal(*untraced))
        in_shards("--detectors", "tokens")
        self.assert_same_cases(run, self.export(self.traced))

    def test_each_has_a_line_and_says_what_it_learnt_from(self) -> None:
        self.assertLess(self.errors.index("Traces take"), self.errors.index("Case "))
        self.assertNotIn("inner_expert", self.results["detectors"])
        export = self.export(self.traced)
        cases = [case for case in read_csv(export / "cases.csv") if case["label"]]
        for name in DETECTORS:
            theirs = roc_auc_score(
                *([float(case[key]) for case in cases] for key in ("label", name))
            )
            self.assertAlmostEqual(self.results["detectors"][name]["auc"], theirs)
        self.assertIn("answer labels only", (export / "methods.txt").read_text())
        marks = read_csv(export / "marks.csv")
        self.assertEqual({mark["detector"] for mark in marks}, set(DETECTORS) - {"d_score"})
        self.assertEqual(len(marks), 4 * len(query(self.traced, "SELECT 1 FROM tokens")))

    def test_what_cannot_be_served_is_refused_before_anything_runs(self) -> None:
        run = self.folder / "refused.cebag"
        for name, why in (("inner_expert", "this model is dense"), ("span", "no case has one")):
            self.assertIn(why, self.refusal(*self.evaluation(run, "--detectors", name)))
            self.assertFalse(run.exists())

    def test_role_break_is_scikit_learns_regression_and_knows_its_model(self) -> None:
        file = self.trained("role_break")
        rows, labels = [], []
        for key, label in query(self.traced, "SELECT case_key, hallucinated FROM labels"):
            if label is not None:
                rows += list(traces_of(self.traced, key)["roles"])
                labels += [label] * (len(rows) - len(labels))
        inputs, wrong = np.array(rows, dtype=float), np.array(labels) == 1
        mean, deviation = inputs[~wrong].mean(0), inputs[~wrong].std(0)
        theirs = LogisticRegression(
            C=float(methods.learnt_in(file)["strength"][0, 0]),
            class_weight={False: 1, True: (~wrong).sum() / wrong.sum()},
            tol=1e-8,
            max_iter=5000,
        ).fit((inputs - mean) / deviation, wrong)
        expected = theirs.decision_function((traces_of(self.traced, 3)["roles"] - mean) / deviation)
        (ours,) = self.cebag(*self.asking(self.rows[3]), "--trained", file)["trained"]
        np.testing.assert_allclose(ours["marks"], expected, atol=0.05, rtol=0.02)
        self.assertAlmostEqual(ours["score"], np.mean(ours["marks"]), places=5)

        asking = [*self.asking(self.rows[3]), "--trained", file]
        self.assertIn("other settings", self.refusal(*asking, "--system", "Be brief."))
        asking[2] = "HuggingFaceTB/SmolVLM-256M-Instruct"
        self.assertIn("belongs to", self.refusal(*asking))

    def test_reweigh_calibrates_and_decodes_as_its_paper_says(self) -> None:
        model = self.paper.model
        evidence = defaultdict(list)
        lenses = {}
        prompts = []
        for key, row in enumerate(self.rows):
            asked = Query((self.folder / row["image"],), row["question"])
            prompts.append(self.paper.inputs(asked, with_image=True))
            if row["image"] not in lenses:
                lenses[row["image"]] = methods.lens(model, prompts[-1])
            for logp in log_probabilities(model, prompts[-1], answer_of(self.traced, key)):
                for token in methods.candidates(logp):
                    evidence[token].append(lenses[row["image"]][token])
        usual, overall = methods.calibrated(evidence)
        learnt = methods.learnt_in(self.trained("reweigh"))
        self.assertEqual(learnt["tokens"][:, 0].tolist(), sorted(usual))
        np.testing.assert_allclose(learnt["tokens"][:, 1], [usual[t] for t in sorted(usual)], 0.01)
        np.testing.assert_allclose(learnt["constants"][0, 1:], [overall, 1.1], rtol=0.01)

        # So much stronger that it is sure to change some answer.
        tokens = learnt["tokens"] * [1, 1.5]
        constants = learnt["constants"] * [1, 1, 8]
        out = self.folder / "strong"
        strong = methods.relearn(self.trained("reweigh"), out, tokens=tokens, constants=constants)
        run = self.folder / "guided.cebag"
        results = self.cebag(*self.evaluation(run, "--guide", strong, "--limit", 6, *EXACT))
        self.assertIn("with reweigh", results["model"])
        for key in range(6):
            answer = answer_of(run, key)
            whole = log_probabilities(model, prompts[key], answer)
            ours = query(run, f"SELECT logp FROM tokens WHERE case_key = {key}")
            np.testing.assert_allclose(np.ravel(ours), whole[range(len(answer)), answer], atol=2e-3)
            for logp, chosen in zip(whole.clone(), answer, strict=True):
                for token in set(methods.candidates(logp)) & set(usual):
                    own = lenses[self.rows[key]["image"]][token]
                    logp[token] -= 8.8 * float(methods.shortfall(1.5 * usual[token], own, overall))
                self.assertEqual(int(logp.argmax()), chosen)
        self.assertTrue(any(answer_of(run, key) != answer_of(self.traced, key) for key in range(6)))
        self.assertIn("guide", self.refusal(*self.evaluation(run, "--limit", 6, *EXACT)))

    def test_a_doubted_token_is_taken_back_without_a_trace(self) -> None:
        file = self.trained("uniprobe_stream")
        flattered = self.evaluation(self.folder / "seen.cebag", "--guide", file, *EXACT)
        self.assertIn("would flatter it", self.refusal(*flattered))

        row = {"image": "0.png", "question": "Tell a story about this picture."}
        asked = Query((self.folder / row["image"],), row["question"])
        inputs = self.paper.inputs(asked, with_image=True)
        plain = self.cebag(*self.asking(row), "--trained", file)
        first = plain["trained"][0]["marks"][0]
        bias = methods.learnt_in(file)["out.bias"]
        answers = []
        # It doubts nothing, everything, and just so much that the first token is doubted.
        for lift in (-100, 100, 1e-2 - first):
            guide = methods.relearn(file, self.folder / "lifted", out__bias=bias + lift)
            tokens = self.cebag(*self.asking(row), "--guide", guide)["guided"]["tokens"]
            answers.append([token["id"] for token in tokens])
            np.testing.assert_allclose(
                [token["logp"] for token in tokens],
                self.paper.score(inputs, answers[-1]),
                atol=2e-3,
            )
        self.assertEqual(answers[:2], [[token["id"] for token in plain["tokens"]]] * 2)
        self.assertNotEqual(answers[2], answers[0])


if __name__ == "__main__":
    unittest.main()
