"""Copies the small model so that it sees images at 128 pixels, not 512.

coarse_references.py FOLDER

The vision tower takes most of a case's time. This model still writes English, and its numbers
depend on the image, which is all that the tests of the window and the commands need.
"""

import json
import shutil
import sys
from pathlib import Path

from huggingface_hub import snapshot_download
from safetensors.torch import load_file, save_file

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
POSITIONS = "model.vision_model.embeddings.position_embedding.weight"
SHRINK = 4


def main(out: Path) -> None:
    source = Path(snapshot_download(MODEL, local_files_only=True, allow_patterns="config.json"))
    folder = out / MODEL.partition("/")[2]
    shutil.copytree(
        source, folder, ignore=shutil.ignore_patterns("*.safetensors"), dirs_exist_ok=True
    )
    names = ("config", "preprocessor_config", "processor_config")
    files = {name: json.loads((folder / f"{name}.json").read_bytes()) for name in names}
    vision = files["config"]["vision_config"]
    patches = vision["image_size"] // vision["patch_size"]
    vision["image_size"] //= SHRINK
    for key in ("size", "max_image_size"):
        files["preprocessor_config"][key]["longest_edge"] //= SHRINK
    files["processor_config"]["image_seq_len"] //= SHRINK**2
    for name, content in files.items():
        (folder / f"{name}.json").write_text(json.dumps(content))

    weights = load_file(source / "model.safetensors")
    grid = weights[POSITIONS].unflatten(0, (patches, patches))
    weights[POSITIONS] = grid[SHRINK // 2 :: SHRINK, SHRINK // 2 :: SHRINK].flatten(0, 1)
    save_file(weights, folder / "model.safetensors", {"format": "pt"})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
