"""A run with sampling in bfloat16 gives the same bytes however it is killed, split or starved."""

import random
import subprocess
import time
import unittest

from bench import NLI, Bench, query

KILLS = 20
OPTIONS = ("--detectors", "all", "--draws", 3, "--labeller", "auto", "--nli", NLI)


class InterruptionsTest(Bench):
    images = 12

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.whole = cls.folder / "whole.cebag"
        start = time.monotonic()
        cls.cebag(*cls.evaluation(cls.whole, *OPTIONS))
        cls.seconds = time.monotonic() - start
        cls.exported = cls.export(cls.whole)

    def test_killed_at_random_moments(self) -> None:
        run = self.folder / "killed.cebag"
        moments = random.Random(1)
        finished = []
        while len(finished) < KILLS:
            with self.start(*self.evaluation(run, *OPTIONS)) as process:
                time.sleep(moments.uniform(0, 2 * self.seconds / KILLS))
                self.assertIsNone(process.poll(), "It ended before it could be killed.")
                process.kill()
            begun = run.exists() and query(run, "SELECT * FROM sqlite_schema")
            finished.append(query(run, "SELECT count() FROM work")[0][0] if begun else 0)
        print("Steps finished at each kill:", finished)
        self.assertEqual(finished, sorted(finished))
        self.assertGreater(len(set(finished)), KILLS / 4)
        self.cebag(*self.evaluation(run, *OPTIONS))
        self.assert_same_cases(run, self.exported)

    def test_in_three_shards(self) -> None:
        shards = [self.folder / f"{i}.cebag" for i in range(3)]
        for i, shard in enumerate(shards):
            self.cebag(*self.evaluation(shard, *OPTIONS, "--shard", f"{i}/3"))
        self.cebag("merge", *shards, "--out", self.folder / "merged.cebag")
        self.assert_same_cases(self.folder / "merged.cebag", self.exported)

    def test_on_a_disk_that_fills(self) -> None:
        disk = self.folder / "disk"
        disk.mkdir()
        size = self.whole.stat().st_size
        if subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", disk]).returncode:
            self.skipTest("Only root can mount a small disk.")
        self.addCleanup(subprocess.run, ["umount", disk])
        run = disk / "run.cebag"
        self.assertIn("is full", self.refusal(*self.evaluation(run, *OPTIONS)))
        self.assertEqual(query(run, "PRAGMA integrity_check"), [("ok",)])
        self.assertGreater(query(run, "SELECT count() FROM answers")[0][0], 0)
        subprocess.run(["mount", "-o", f"remount,size={10 * size}", disk], check=True)
        self.cebag(*self.evaluation(run, *OPTIONS))
        self.assert_same_cases(run, self.exported)


if __name__ == "__main__":
    unittest.main()
