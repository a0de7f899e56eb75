"""The commands, on stand-ins for the paper's models."""

import json
import os
import shutil
import unittest
from pathlib import Path

from bench import Bench, query, read_csv
from paper_pipeline import public_data

STAND_INS = Path(os.environ["CEBAG_REFERENCES"]) / "checkpoints"
LLAVA = STAND_INS / "llava-med-hf"


class ModelsTest(Bench):
    def setUp(self) -> None:
        self.out = self.folder / f"{self.id()}.cebag"

    def with_memory(self, gigabytes: float) -> dict[str, object]:
        return {"env": self.environment | {"CEBAG_MEMORY": str(gigabytes)}}

    def test_doctor_checks_and_tries_a_model_of_each_role(self) -> None:
        for name, role, turns in (
            ("medgemma-1.5-4b-it", "answers", "<bos><start_of_turn>user\nYou are a medical"),
            ("llava-med", "answers", "<s> [INST] <unk> \nAnswer this"),
            ("huatuo", "answers", "<|user|>\n<image>\nAnswer this"),
            (
                "green",
                "judge",
                "<s> <|user|>\nQUESTION</s>\n<|assistant|>\n</s>\n<|assistant|>\n</s>",
            ),
            ("deberta", "nli", ""),
        ):
            found = self.cebag("doctor", "--model", STAND_INS / name)
            checks = {check["part"]: check["detail"] for check in found["checks"]}
            self.assertEqual((found["ok"], found["role"]), (True, role))
            self.assertTrue(checks.get("Prompt", "").startswith(turns), checks)
            self.assertLessEqual({"Tokenizer", "Memory", "Tensors"}, set(checks))
            self.assertTrue(found["answer"] or found["pairs"])

    def test_doctor_says_how_far_a_damaged_model_got(self) -> None:
        broken = Path(shutil.copytree(LLAVA, self.folder / "broken"))
        os.truncate(broken / "model-00002-of-00002.safetensors", 100_000)
        process = self.start("doctor", "--model", broken)
        out, errors = process.communicate()
        self.assertEqual(process.returncode, 1)
        self.assertIn("Turn format", out)
        self.assertNotIn("Tensors", out)
        self.assertIn("model-00002-of-00002.safetensors is truncated", errors)
        (broken / "generation_config.json").write_text('{"eos_token_id": 272}')
        self.assertIn("ends at ' the'", self.refusal("doctor", "--model", broken))

    def test_a_run_knows_its_adapter(self) -> None:
        usual = ("--model", LLAVA, "--limit", 4)
        adapted = self.cebag(*self.evaluation(self.out, *usual, "--adapter", STAND_INS / "dora"))
        self.assertEqual(adapted["model"], "llava-med-hf + dora")
        for other in ((), ("--adapter", STAND_INS / "rslora")):
            self.assertIn("Its weights", self.refusal(*self.evaluation(self.out, *usual, *other)))
        methods = (self.export(self.out) / "methods.txt").read_text()
        self.assertIn("with the image first and no system text", methods)
        self.assertNotIn(str(STAND_INS).encode(), self.out.read_bytes())

        grid = STAND_INS / "grid.json"
        grid.write_text(
            json.dumps(
                {
                    "models": ["llava-med-hf", "llava-med-hf + dora", "rslora"],
                    "datasets": [{"path": str(self.table), "limit": 2}],
                    "labeller": "none",
                    "max_new_tokens": 3,
                }
            )
        )
        runs = self.cebag("evaluate", "--grid", grid, "--out", self.folder / "grid")["runs"]
        self.assertEqual([run["model"].partition(" + ")[2] for run in runs], ["", "dora", "rslora"])

    def test_a_remembered_hash_does_not_outlive_its_file(self) -> None:
        model = Path(shutil.copytree(STAND_INS / "huatuo", self.folder / "huatuo"))
        evaluation = self.evaluation(self.out, "--model", model, "--limit", 1)
        self.cebag(*evaluation)
        self.assertTrue(list((self.folder / "data").rglob("hash-*")))
        self.cebag(*evaluation)
        with max(model.iterdir(), key=lambda file: file.stat().st_size).open("r+b") as weights:
            weights.seek(-2, os.SEEK_END)
            weights.write(b"\0\1")
        self.assertIn("Its weights", self.refusal(*evaluation))

    def test_a_model_that_is_still_thinking_gets_no_score_and_no_label(self) -> None:
        usual = ("--model", STAND_INS / "thinker", "--limit", 2)
        usual += (
            "--detectors",
            "cebag,se,radflag,vase",
            "--draws",
            2,
            "--nli",
            STAND_INS / "deberta",
        )
        figures = self.cebag(*self.evaluation(self.out, *usual, "--max-new-tokens", 3))
        for case in read_csv(self.export(self.out) / "cases.csv"):
            self.assertEqual({case[name] for name in figures["detectors"]}, {""})
            self.assertEqual(
                (case["answer"], case["label"], case["cebag"], case["length"]), ("",) * 4
            )

    def test_a_run_is_held_to_its_way_of_showing_ct(self) -> None:
        usual = ("--model", STAND_INS / "medgemma-1.5-4b-it", "--limit", 1)
        self.cebag(*self.evaluation(self.out, *usual))
        refusal = self.refusal(*self.evaluation(self.out, *usual, "--ct", "one-window"))
        self.assertIn("'three-windows' in the run", refusal)
        for option in (("--tiles",), ("--ct", "three-windows")):
            self.assertIn("Leave out", self.refusal("ask", "--sample", "--model", LLAVA, *option))

    def test_turns_and_further_devices_change_no_byte(self) -> None:
        usual = (
            "--model",
            LLAVA,
            "--threads",
            1,
            "--detectors",
            "cebag,se,radflag,vase",
            "--draws",
            2,
        )
        usual += ("--nli", STAND_INS / "deberta", "--labeller", "nli", "--max-new-tokens", 4)
        self.cebag(*self.evaluation(self.out, *usual))
        plain = self.export(self.out)

        turns = self.folder / "turns.cebag"
        process = self.start(*self.evaluation(turns, *usual), **self.with_memory(0.55))
        errors = process.communicate()[1]
        self.assertEqual(process.returncode, 0, errors)
        self.assertLess(errors.rindex("Answering case"), errors.index("Comparing case"))
        self.assert_same_cases(turns, plain)

        two = self.folder / "two.cebag"
        self.cebag(*self.evaluation(two, *usual, "--device", "cpu,cpu"))
        self.assert_same_cases(two, plain)
        self.assertEqual(query(two, "pragma integrity_check"), [("ok",)])

    def test_too_little_memory_is_a_refusal_with_choices_and_leaves_no_run(self) -> None:
        arguments = self.evaluation(self.out, "--model", LLAVA, "--precision", "float32")
        refusal = self.refusal(*arguments, **self.with_memory(0.1))
        self.assertRegex(refusal, r"needs about \d+ MB of memory in float32(.|\n)*bfloat16 \(about")
        self.cebag(*self.evaluation(self.out, "--model", LLAVA, "--limit", 1))

    def test_auto_takes_bfloat16_where_float32_is_faster_but_does_not_fit(self) -> None:
        arguments = ("--model", "google/medgemma-4b-it", "--download", "--sample")
        portable = {"CEBAG_KERNELS": "portable", "HF_HUB_OFFLINE": "1"}
        portable |= {"HF_HUB_CACHE": str(self.folder)}
        for gigabytes, cause in ((6, "of memory in bfloat16"), (12, "HF_HUB_OFFLINE")):
            environment = self.environment | portable | {"CEBAG_MEMORY": str(gigabytes)}
            self.assertIn(cause, self.refusal("ask", *arguments, env=environment))

    def test_int8_is_recorded_and_is_not_mixed_with_another_precision(self) -> None:
        small = ("--model", LLAVA, "--limit", 2)
        self.cebag(*self.evaluation(self.out, *small, "--precision", "int8"))
        recorded = query(self.out, "select value from settings where name = 'precision'")
        self.assertEqual(recorded, [("int8",)])
        self.assertIn("'int8' in the run", self.refusal(*self.evaluation(self.out, *small)))

    def test_a_model_that_would_not_fit_is_not_downloaded(self) -> None:
        options = {
            "env": self.environment
            | {"CEBAG_MEMORY": "6", "HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(self.folder)}
        }
        arguments = ("--model", "google/medgemma-4b-it", "--precision", "bfloat16", "--download")
        self.assertRegex(
            self.refusal("ask", "--sample", *arguments, **options), r"needs about (9\.\d|10\.0) GB"
        )

    def test_a_device_that_is_not_there_is_named(self) -> None:
        for device in ("cuda:99", "cpu,tpu", ""):
            self.assertIn(
                "is not available",
                self.refusal("ask", "--sample", "--model", LLAVA, "--device", device),
            )

    def test_reproducing_shows_its_plan_and_starts_nothing_that_cannot_finish(self) -> None:
        options = {
            "env": self.environment
            | {"CEBAG_MEMORY": "12", "HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(self.folder)}
        }
        out = self.folder / "paper"
        process = self.start(
            "reproduce", "--precision", "bfloat16", "--without", "PathVQA", "--out", out, **options
        )
        plan, errors = process.communicate()
        self.assertEqual(process.returncode, 1)
        self.assertRegex(plan, r"google/medgemma-4b-it +Needs a token +8.6 GB")
        self.assertRegex(
            plan, r"12 runs, with about 6\d.\d GB to download. They would take roughly"
        )
        for cause in ("GREEN's prompt", "HuatuoGPT-Vision-7B-hf needs about", "Add --download"):
            self.assertIn(cause, errors)
        self.assertFalse(out.exists())
        self.refusal("reproduce", "--without", "green", status=2)


if __name__ == "__main__":
    public_data("checkpoints")
    unittest.main()
