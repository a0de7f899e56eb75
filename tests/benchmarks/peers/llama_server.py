"""llama.cpp's server on this machine, answering SmolVLM's prompts with log-probabilities."""

import base64
import http.client
import json
import os
import queue
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import groupby
from pathlib import Path
from typing import Any

from paper_pipeline import Query
from programs import Case, Child, Timing, rest

MARKER = "<__media__>"
SLOT_TOKENS = 256


class LlamaServer(Child):
    def __init__(
        self, program: Path, models: Path, kind: str, slots: int, threads: int, limit: int
    ) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.slots, self.limit = slots, limit
        super().__init__(
            program,
            *("--model", models / f"{kind}.gguf", "--mmproj", models / f"mmproj-{kind}.gguf"),
            *("--host", "127.0.0.1", "--port", self.port, "--threads", threads),
            *("--parallel", slots, "--ctx-size", slots * SLOT_TOKENS),
            # Its fastest: no slot comes back to an image, so nothing gains from the second cache.
            *("--flash-attn", "on", "--cache-ram", 0),
            env=os.environ | {"LLAMA_MEDIA_MARKER": MARKER},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        while self.process.poll() is None:
            with suppress(OSError):
                if self.request("GET", "/health").get("status") == "ok":
                    return
            time.sleep(0.1)
        raise RuntimeError(f"{self.process.args!r} ended early")

    def request(self, method: str, path: str, body: object = None) -> Any:
        with closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request(method, path, None if body is None else json.dumps(body))
            return json.load(connection.getresponse())

    def answer(self, case: Case, slot: int) -> Any:
        text = (
            f"<|im_start|>System: {Query.system}<end_of_utterance>\nUser:{MARKER}"
            f"{Query.instruction}{case.question}<end_of_utterance>\nAssistant:"
        )
        image = base64.b64encode(Path(case.image).read_bytes()).decode()
        body = {"prompt": {"prompt_string": text, "multimodal_data": [image]}, "id_slot": slot}
        body |= {"n_predict": self.limit, "temperature": 0, "n_probs": 1, "cache_prompt": True}
        reply = self.request("POST", "/completion", body)
        if reply.get("tokens_evaluated", SLOT_TOKENS) >= SLOT_TOKENS:
            raise RuntimeError(f"llama.cpp did not take the image as one view: {reply}")
        return reply

    def ask(self, cases: list[Case]) -> Timing:
        """Each slot takes all the questions on an image in a row, so that its cache serves them."""
        images: queue.SimpleQueue[list[Case]] = queue.SimpleQueue()
        for _, group in groupby(sorted(cases, key=lambda case: case.image), lambda c: c.image):
            images.put(list(group))

        def work(slot: int) -> int:
            tokens = 0
            with suppress(queue.Empty):
                while True:
                    for case in images.get_nowait():
                        tokens += self.answer(case, slot)["tokens_predicted"]
            return tokens

        rest()
        start = time.perf_counter()
        with ThreadPoolExecutor(self.slots) as pool:
            tokens = sum(pool.map(work, range(self.slots)))
        return Timing(time.perf_counter() - start, len(cases), self.peak(), tokens)
