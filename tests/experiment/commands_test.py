"""evaluate, merge, label, import and report, on real weights."""

import json
import os
import random
import resource
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from sklearn.metrics import average_precision_score, roc_auc_score

from bench import MODEL, NLI, Bench, query, read_csv, write_csv

EXAMPLES = Path(__file__).parents[2] / "examples"
DETECTORS = "cebag,sigma_only,e_only,cebag_tuned,avg_prob,max_prob,avg_ent,max_ent,se,radflag,vase"
SAMPLING = ("--detectors", DETECTORS, "--draws", 2, "--nli", NLI)
AWKWARD = ["=1+1", "-ve", "NA", "<b>x</b>", "50% & more", "'x", ""]


class CommandsTest(Bench):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.whole = cls.folder / "whole.cebag"
        cls.figures = cls.cebag(*cls.evaluation(cls.whole, *SAMPLING))
        cls.exported = cls.export(cls.whole)
        cls.cases = read_csv(cls.exported / "cases.csv")

    def setUp(self) -> None:
        self.out = self.folder / f"{self.id()}.cebag"

    def copy(self) -> Path:
        return Path(shutil.copy(self.whole, self.out))

    def test_figures_are_scikit_learns_and_scores_follow_from_the_evidence(self) -> None:
        self.assertEqual([c["question"] for c in self.cases], [r["question"] for r in self.rows])
        detectors = dict(self.figures["detectors"])
        for name in ("question_only", "probe", "fused"):
            self.assertIn("on 8 images", detectors.pop(name)["missing"])
        self.assertEqual(len(detectors), 12)
        labels = [int(case["label"]) for case in self.cases]
        for name, figures in detectors.items():
            scores = [float(case[name]) for case in self.cases]
            self.assertGreater(len(set(scores)), 1, name)
            self.assertAlmostEqual(figures["auc"], roc_auc_score(labels, scores), 12)
            precision = average_precision_score(labels, scores)
            self.assertAlmostEqual(figures["average_precision"], precision, 12)
        script = [sys.executable, EXAMPLES / "recompute_scores.py", self.exported]
        subprocess.run(script, check=True)

    def test_a_block_gives_what_asking_alone_gives(self) -> None:
        exact = ("--precision", "float32")
        self.cebag(*self.evaluation(self.out, *exact, "--limit", 4))
        case = read_csv(self.export(self.out) / "cases.csv")[2]
        question = ("--image", self.folder / "0.png", "--question", case["question"])
        alone = self.cebag("ask", "--model", MODEL, *question, *exact, "--max-new-tokens", 6)
        self.assertEqual(case["answer"], alone["answer"])
        self.assertAlmostEqual(float(case["cebag"]), alone["cebag"], 3)

    def test_the_vase_protocol_with_a_judge(self) -> None:
        more = ("--protocol", "vase", "--limit", 4, "--labeller", "judge", "--judge", MODEL)
        figures = self.cebag(*self.evaluation(self.out, *SAMPLING, *more))
        self.assertEqual(figures["labeller"], "judge (SmolVLM-256M-Instruct)")
        self.assertEqual(query(self.out, "SELECT count() FROM labels WHERE note != ''"), [(4,)])
        self.assertEqual(query(self.out, "SELECT DISTINCT scored FROM tokens WHERE stop"), [(0,)])
        script = [sys.executable, EXAMPLES / "recompute_scores.py", self.export(self.out)]
        subprocess.run(script, check=True)

    def test_shards_of_shuffled_rows_merge_to_the_same_and_keep_reviews(self) -> None:
        shuffled = write_csv(self.folder / "shuffled.csv", random.Random(1).sample(self.rows, 54))
        shards = [self.folder / f"shard{i}.cebag" for i in range(3)]
        for i, shard in enumerate(shards):
            self.cebag(*self.evaluation(shard, *SAMPLING, "--shard", f"{i}/3", table=shuffled))
        self.assertIn(
            "Shard 1/3 is missing", self.refusal("merge", *shards[::2], "--out", self.out)
        )
        self.assertIn("repeated", self.refusal("merge", *shards, shards[0], "--out", self.out))
        self.assertIn(
            "number of shards", self.refusal("merge", *shards, self.whole, "--out", self.out)
        )
        self.assertIn("itself a shard", self.refusal("merge", *shards, "--out", shards[0]))
        self.assertFalse(self.out.exists())

        self.cebag("merge", *reversed(shards), "--out", self.out)
        merged = read_csv(self.export(self.out) / "cases.csv")
        self.assertCountEqual(merged, self.cases)

        query(shards[1], "UPDATE cases SET review = 0 WHERE case_key = 0")
        query(self.out, "UPDATE cases SET review = 1 WHERE block = 0")
        self.cebag("merge", *shards, "--out", self.out)
        reviews = query(self.out, "SELECT review, count() FROM cases GROUP BY review")
        self.assertEqual(reviews, [(None, 35), (0, 1), (1, 18)])

        query(shards[2], "DELETE FROM labels WHERE case_key = 0")
        self.assertIn("not finished", self.refusal("merge", *shards, "--out", self.out))

    def test_later_detectors_and_labellers_collect_only_what_is_missing(self) -> None:
        self.cebag(*self.evaluation(self.out, "--labeller", "none"))
        timings = "SELECT * FROM work WHERE stage IN ('answer', 'text_pass')"
        before = query(self.out, timings)
        self.assertEqual(len(before), 6)
        self.assertEqual(
            {row[0] for row in query(self.out, "SELECT stage FROM work")}, {"answer", "text_pass"}
        )
        self.cebag(*self.evaluation(self.out, *SAMPLING))
        self.assertEqual(query(self.out, timings), before)
        self.assert_same_cases(self.out, self.exported)

    def test_a_finished_run_is_not_touched_and_other_terms_are_refused_by_name(self) -> None:
        run = self.copy()
        other = self.folder / "other-weights"
        other.mkdir()
        for file in Path(MODEL).iterdir():
            (other / file.name).symlink_to(file)
        (other / "more.safetensors").write_bytes(b"another shard")
        changed = [self.rows[0] | {"reference": "mauve"}, *self.rows[1:]]
        for more, words in [
            (("--max-new-tokens", 7), "max new tokens: '6' in the run, '7' now"),
            (("--precision", "float32"), "precision: 'bfloat16' in the run, 'float32' now"),
            (("--system", "Be brief."), "system text"),
            (("--model", other), "Its weights"),
            (("--draws", 3), "draws: '2' in the run, '3' now"),
            (("--seed", 5), "seed: '0' in the run, '5' now"),
            (("--limit", 20), "It has 54 cases, and 20"),
            (("--shard", "0/2"), "is whole"),
            (("--dataset", write_csv(self.folder / "changed.csv", changed)), "another reference"),
        ]:
            self.assertIn(words, self.refusal(*self.evaluation(run, *more)))
        self.assertEqual(self.cebag(*self.evaluation(run))["detectors"], self.figures["detectors"])
        self.assertEqual(run.read_bytes(), self.whole.read_bytes())
        self.assertIn("is not a run", self.refusal(*self.evaluation(self.table)))
        self.assertEqual(len(read_csv(self.table)), 54)

    def test_a_review_overrides_and_survives_relabelling(self) -> None:
        run = self.copy()
        contrary = 1 - int(self.cases[0]["label"])
        query(run, f"UPDATE cases SET review = {contrary} WHERE case_key = 0")
        labelled = self.cebag("label", run, "--labeller", "auto", "--nli", NLI)
        self.assertEqual(labelled["labeller"], "auto (nli-deberta-v3-small)")
        self.assertEqual([row["id"] for row in labelled["labels"]], [c["id"] for c in self.cases])
        self.assertEqual(labelled["labels"][0]["label"], contrary)
        self.assertIn("1 reviewed", self.cebag(*self.evaluation(run))["labeller"])

    def test_auto_stops_without_its_model(self) -> None:
        nowhere = self.environment | {"HF_HUB_CACHE": str(self.folder / "no-models")}
        command = self.evaluation(self.out, "--labeller", "auto")
        self.assertIn("needs an NLI model", self.refusal(*command, env=nowhere))
        self.assertFalse(self.out.exists())
        table = write_csv(self.folder / "answers.csv", [self.rows[0] | {"answer": "red"}])
        self.assertIn("needs an NLI model", self.refusal("label", table, env=nowhere))

    def test_a_full_disk_stops_the_run_with_a_sound_file(self) -> None:
        self.cebag(*self.evaluation(self.out, "--labeller", "none"))
        size = self.out.stat().st_size
        command = self.evaluation(self.out, *SAMPLING)
        full = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}
        self.assertIn("the work that was finished is kept", self.refusal(*command, **full))
        self.assertEqual(query(self.out, "PRAGMA integrity_check"), [("ok",)])
        self.assertEqual(query(self.out, "SELECT count() FROM answers"), [(54,)])

    def test_a_second_writer_is_refused_and_a_reader_is_not(self) -> None:
        with self.start(*self.evaluation(self.out, *SAMPLING)) as first:
            self.assertIn("Case", first.stderr.readline())
            self.assertIn("Another program is writing", self.refusal("label", self.out))
            self.assertGreater(self.cebag("report", self.out)["cases"]["pending"], 0)
            first.kill()
        self.cebag(*self.evaluation(self.out, *SAMPLING))
        self.assert_same_cases(self.out, self.exported)

    def test_given_answers_stay_text_and_a_broken_image_fails_alone(self) -> None:
        (self.folder / "broken.png").write_bytes((self.folder / "0.png").read_bytes()[:100])
        rows = [row | {"said": text} for row, text in zip(self.rows, AWKWARD, strict=False)]
        rows.append(rows[0] | {"image": "broken.png"})
        table = write_csv(self.folder / "given.csv", rows)
        counts = self.cebag(*self.evaluation(self.out, "--answers", "said", table=table))["cases"]
        self.assertEqual((counts["total"], counts["failed"]), (8, 2))
        export = self.export(self.out)
        cases = read_csv(export / "cases.csv")
        self.assertEqual([c["answer"] for c in cases[:6]], ["'=1+1", "'-ve", *AWKWARD[2:5], "''x"])
        self.assertEqual([bool(c["cebag"]) for c in cases], [True] * 6 + [False] * 2)
        self.assertEqual([c["label"] for c in cases[6:]], ["", ""])
        again = self.folder / "again.cebag"
        self.cebag("import", export / "cases.csv", "--out", again)
        stored = query(again, "SELECT answer FROM answers ORDER BY case_key")
        self.assertEqual([answer for (answer,) in stored][:6], AWKWARD[:6])

    def test_a_students_script_becomes_a_detector(self) -> None:
        run = self.copy()
        script = [sys.executable, EXAMPLES / "own_detector.py", self.exported / "evidence.parquet"]
        scores = self.folder / "scores.csv"
        scores.write_bytes(subprocess.run(script, check=True, capture_output=True).stdout)
        self.cebag("import", scores, "--out", run)
        theirs = {row["id"]: float(row["first_token_score"]) for row in read_csv(scores)}
        auc = roc_auc_score(
            [int(c["label"]) for c in self.cases], [theirs[c["id"]] for c in self.cases]
        )
        self.assertAlmostEqual(
            self.cebag("report", run)["detectors"]["first_token_score"]["auc"], auc, 12
        )

    def test_a_partial_column_can_be_left_out_of_the_comparison(self) -> None:
        run = self.copy()
        some = [{"id": case["id"], "mine": i / 7} for i, case in enumerate(self.cases[:8])]
        self.cebag("import", write_csv(self.folder / "some.csv", some), "--out", run)
        self.assertEqual(self.cebag("report", run)["cases"]["unscored"], 46)
        figures = self.cebag("report", run, "--detectors", "cebag")["detectors"]
        self.assertIn("left out", figures.pop("mine")["missing"])
        self.assertEqual(figures, self.figures["detectors"])

    def test_labels_from_a_file_go_to_their_own_cases_and_are_never_lost(self) -> None:
        alike = {"question": "What is the modality?", "gen_answer": "CT"}
        rows = [alike | {"img_idx": i, "ref_answer": "CT"} for i in (1, 2)]
        scores = [row | {"SE": 0.5} for row in rows]
        self.cebag("import", write_csv(self.folder / "a_hallscore.csv", scores), "--out", self.out)
        green = [row | {"green_score": score} for row, score in zip(rows, (1, 0), strict=True)]
        from_file = ("label", self.out, "--labeller", "import", "--labeller-file")

        def labels(*command: object) -> list[int]:
            return [row["label"] for row in self.cebag(*command)["labels"]]

        self.assertEqual(labels(*from_file, write_csv(self.folder / "a_green.csv", green)), [0, 1])
        other = write_csv(self.folder / "other.csv", [{"id": 77, "label": 1}])
        self.assertIn("labels no case", self.refusal(*from_file, other))
        self.assertEqual(labels("label", self.out, "--labeller", "match"), [0, 0])
        self.assertEqual(labels(*from_file[:-1]), [0, 1])

    def test_imported_draws_are_clustered_here(self) -> None:
        line = {"question": "Is there a mass?", "answer": "Yes.", "label": 0}
        lines = [line | {"draws": ["Yes."] * n + ["No."] * (4 - n), "id": n} for n in (1, 4)]
        table = self.folder / "draws.jsonl"
        table.write_text("\n".join(map(json.dumps, lines)))
        self.cebag("import", table, "--out", self.out, "--nli", NLI)
        scores = "SELECT value FROM scores WHERE detector = 'radflag' ORDER BY case_key"
        self.assertEqual(query(self.out, scores), [(0.75,), (0,)])
        self.assertIn(
            "log-probability", self.cebag("report", self.out)["detectors"]["se"]["missing"]
        )

    def test_a_grid_runs_each_setting_and_outlasts_one_that_fails(self) -> None:
        datasets = [{"path": "cases.csv", "mode": mode, "limit": 3} for mode in ("open", "closed")]
        grid = self.folder / "grid.json"
        keys = {"models": [MODEL], "labeller": "match", "max_new_tokens": 4}
        grid.write_text(json.dumps(keys | {"datasets": ["absent.csv", *datasets]}))
        command = ("evaluate", "--grid", grid, "--out", self.folder / "grid")
        self.assertIn("1 of the grid's 3 runs failed", self.refusal(*command))
        grid.write_text(json.dumps(keys | {"datasets": datasets}))
        self.assertEqual([run["mode"] for run in self.cebag(*command)["runs"]], ["open", "closed"])
        self.assertEqual(len(list((self.folder / "grid").iterdir())), 2)

    def test_no_identifier_reaches_a_run_an_export_or_a_log(self) -> None:
        study = Path(os.environ["CEBAG_REFERENCES"]) / "patient" / "QUIXLE"
        (self.folder / "QUIXLE.png").write_text("Not an image.")
        images = [study / "QUIXLE0", study / "QUIXLE1", self.folder / "0.png", "QUIXLE.png"]
        rows = [
            self.rows[0] | {"image": image, "id": f"QUIXLE-{i}"} for i, image in enumerate(images)
        ]
        table = write_csv(self.folder / "QUIXLE.csv", rows)
        process = self.start(*self.evaluation(self.out, "--no-names", table=table))
        log = "".join(process.communicate())
        self.assertEqual(process.returncode, 0, log)
        log += self.refusal(*self.evaluation(self.out, "--no-names", "--split", "x", table=table))
        export = self.export(self.out)
        written = log.encode() + b"".join(f.read_bytes() for f in [self.out, *export.rglob("*.*")])
        for identifier in (b"quixle", b"7365421", b"19370621"):
            self.assertNotIn(identifier, written.lower())

        groups = [case["group"] for case in read_csv(export / "cases.csv")]
        self.assertEqual([groups.count(group) for group in groups], [2, 2, 1, 1])
        renumbered = write_csv(table, [row | {"id": f"B{i}"} for i, row in enumerate(rows)])
        self.cebag(*self.evaluation(self.folder / "renumbered.cebag", table=renumbered))
        asked = read_csv(self.export(self.out, "--own-ids") / "cases.csv")
        self.assertEqual([case["own_id"] for case in asked], [row["id"] for row in rows])

    def test_bad_usage(self) -> None:
        for more in (("--shard", "3/3"), ("--shard", "1"), ("--detectors", "x"), ("--seed", "1.5")):
            self.refusal(*self.evaluation(self.out, *more), status=2)
        self.refusal("evaluate", "--out", self.out, status=2)


if __name__ == "__main__":
    unittest.main()
