"""The audit and library commands, and the audit as a detector, on real weights."""

import json
import os
import unittest
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers as hf

from bench import MODEL, NLI, Bench, query, read_csv, write_csv
from signals_references import EMBEDDER, source_of

REFERENCES = Path(os.environ["CEBAG_REFERENCES"]) / "audit"
REPORT = "Mr QUIXLE has a small left pleural effusion. No pneumothorax."
GUIDE = "# Aspirin\nChildren should not be given aspirin.\n# Gout\nGout is caused by uric acid."


class AuditTest(Bench):
    images = 1

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.library = cls.folder / "QUIXLE"
        cls.library.mkdir()
        (cls.library / "QUIXLE.md").write_text(GUIDE)

    def audit(self, *arguments: object) -> Any:
        return self.cebag("audit", "--nli", NLI, *arguments)

    def test_a_record_has_verdicts_sources_and_offsets_in_characters(self) -> None:
        answer = (
            "左侧有积液。𝛼 Gave 50 µg of fentanyl. There is a right pleural effusion. "
            "The nodule measures 1.2 cm. Children should be given aspirin."
        )
        out = self.folder / "one.html"
        evidence = ("--report", REFERENCES / "study" / "report", "--kb", self.library)
        record = self.audit("--answer", answer, *evidence, "--out", out)
        claims = record["extracted_claims"]
        for one in claims + record["hallucination_markers"]:
            self.assertEqual(answer[one["start"] : one["end"]], one["text"])
        verdicts = [claim["verdict"] for claim in claims[1:]]
        self.assertEqual(verdicts, ["supported", "contradicted"] * 2)
        self.assertEqual(claims[2]["conflict"], "side")
        self.assertEqual(claims[-1]["passage"]["source"], "QUIXLE.md")
        self.assertEqual(record["hallucination_types"], ["B", "C"])
        self.assertEqual(record["recommended_action"], "flag")
        self.assertNotIn("QUIXLE", out.read_text())

    def test_a_table_keeps_its_order_and_an_empty_library_is_not_safe(self) -> None:
        answers = ["No", "Yes", "", "No"]
        rows = [
            {"Question": "Is there a pneumothorax?", "Answer": answer, "Evidence": REPORT}
            for answer in answers
        ]
        rows[-1]["Evidence"] = ""
        table = write_csv(self.folder / "answers.csv", rows)
        empty = self.folder / "empty"
        empty.mkdir()
        for more, first in (((), "safe"), (("--kb", empty), "review")):
            records = self.audit(table, *more)["records"]
            self.assertEqual(
                [record["recommended_action"] for record in records],
                [first, "flag", "review", "review"],
            )
            self.assertIsNone(records[-1]["hallucination_risk_score"])

    def test_a_run_is_scored_holds_no_evidence_and_follows_its_library(self) -> None:
        library = self.folder / "QUIXLE.txt"
        library.write_text("Gout is caused by uric acid, says QUIXLE.")
        rows = [
            {"image": "0.png", "question": question, "reference": reference}
            | {"given": given, "evidence": REPORT}
            for question, reference, given in (
                ("Is there a pneumothorax?", "no", "Yes"),
                ("Is there an effusion?", "yes", "Yes"),
                ("What causes gout?", "uric acid", "Gout is caused by uric acid."),
            )
        ]
        table, run = write_csv(self.folder / "given.csv", rows), self.folder / "audited.cebag"
        more = ("--answers", "given", "--nli", NLI, "--kb", library)
        results = self.cebag(*self.evaluation(run, *more, table=table))
        self.assertEqual(results["detectors"]["audit"]["auc"], 1)
        self.assertNotIn(b"QUIXLE", run.read_bytes())
        self.assertNotIn(b"small left", run.read_bytes())
        risks = [float(row["audit"]) for row in read_csv(self.export(run) / "cases.csv")]
        self.assertEqual([risk < 0.4 for risk in risks], [False, True, True])

        query(run, "INSERT INTO claim_reviews VALUES (2, 0, 28, 0)")
        library.write_text("Gout is not caused by uric acid.")
        last = self.cebag("audit", run)["records"][2]
        self.assertEqual(last["recommended_action"], "flag")
        self.assertIs(last["extracted_claims"][0]["reviewed_wrong"], False)
        self.assertEqual(last["extracted_claims"][0]["passage"]["text"], library.read_text())

    def test_answering_again_is_audited_too(self) -> None:
        asked = ("--question", "What causes gout?", "--answer", "Gout is caused by cold air.")
        again = ("--answer-again", "--model", MODEL, "--max-new-tokens", 12)
        record = self.audit(*asked, "--kb", self.library, *again)
        self.assertNotEqual(record["recommended_action"], "safe")
        self.assertIn("uric acid", record["answered_again"]["answer"].lower())
        self.assertTrue(record["answered_again"]["extracted_claims"])

    def test_a_search_gives_transformers_similarities(self) -> None:
        asked = "May I give my child a 500 µg aspirin?"
        found = self.cebag("library", self.library, "--search", asked, "--precision", "float32")
        hits = found["searches"][0]
        self.assertEqual([hit["title"] for hit in hits], ["Aspirin", "Gout"])
        texts = [asked, *(f"{hit['title']}: {hit['text']}" for hit in hits)]
        folder = source_of(EMBEDDER)
        batch = hf.AutoTokenizer.from_pretrained(folder)(texts, padding=True, return_tensors="pt")
        with torch.no_grad():
            states = hf.AutoModel.from_pretrained(folder)(**batch).last_hidden_state
        vectors = torch.nn.functional.normalize((states * batch.attention_mask[..., None]).sum(1))
        similarities = [hit["similarity"] for hit in hits]
        np.testing.assert_allclose(similarities, vectors[1:] @ vectors[0], atol=1e-3)
        index = self.folder / "data" / "cebag-workbench" / "private-index"
        self.assertEqual(index.stat().st_mode & 0o077, 0)

    def test_skipped_files_are_named_and_bad_usage_is_refused(self) -> None:
        out, errors = self.start("library", REFERENCES / "pdfs", "--json").communicate()
        self.assertEqual(len(json.loads(out)["skipped"]), 4)
        self.assertIn("locked.pdf is an encrypted PDF", errors)
        self.assertIn("what to audit", self.refusal("audit", "--question", "Q", status=2))
        self.assertIn("what to audit", self.refusal("audit", "t.csv", "--answer", "A", status=2))
        self.assertIn(".html", self.refusal("audit", "t.csv", "--out", "t.csv", status=2))
        missing = ("--nli", NLI, "--answer", "A", "--kb", self.folder / "absent")
        self.assertIn("There is no library", self.refusal("audit", *missing))


if __name__ == "__main__":
    unittest.main()
