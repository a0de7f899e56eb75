"""Records the prompts and greedy replies of transformers for chats with two small models.

judge_references.py FOLDER
"""

import json
import sys
from pathlib import Path
from typing import Any

import torch
import transformers as hf
from huggingface_hub import hf_hub_download

RUBRIC = "Say whether the answer agrees with the reference, in a word.\n\nReference: "
CHATS = [
    ("", "What is the capital of France?", 12),
    ("You are a strict examiner.", RUBRIC + "left lung\nAnswer: the left lung", 5),
    ("You are a strict examiner.", RUBRIC + "3 µm\nAnswer: “three” 左", 5),
    ("", "\n Explain a pleural effusion. ", 3),
]


def replies(name: str, kind: Any, sees: bool) -> list[dict[str, Any]]:
    source = Path(hf_hub_download(name, "config.json", local_files_only=True)).parent
    tokenizer = hf.AutoTokenizer.from_pretrained(source)
    model = kind.from_pretrained(source, dtype=torch.float32)
    cases = []
    for system, user, limit in CHATS:
        messages = [
            {"role": role, "content": [{"type": "text", "text": text}] if sees else text}
            for role, text in (("system", system), ("user", user))
            if text
        ]
        inputs = tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_tensors="pt"
        )
        prompt = inputs["input_ids"][0].tolist()
        reply = model.generate(**inputs, max_new_tokens=limit, do_sample=False)[0, len(prompt) :]
        cases.append(
            {
                "system": system,
                "user": user,
                "limit": limit,
                "ids": prompt,
                "reply": tokenizer.decode(reply, skip_special_tokens=True).strip(),
                "complete": int(reply[-1]) == model.generation_config.eos_token_id,
            }
        )
    return cases


def main(folder: Path) -> None:
    hf.logging.set_verbosity_error()
    hf.logging.disable_progress_bar()
    cases = {
        name: replies(name, kind, sees)
        for name, kind, sees in (
            ("HuggingFaceTB/SmolLM2-135M-Instruct", hf.AutoModelForCausalLM, False),
            ("HuggingFaceTB/SmolVLM-256M-Instruct", hf.AutoModelForImageTextToText, True),
        )
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "cases.json").write_text(json.dumps(cases))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
