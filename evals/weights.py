"""Writes fitted weights as JSON with a key to a line, so that a change to one shows plainly."""

import json
from pathlib import Path


def write_weights(path: Path, fitted: dict) -> None:
    lines = (
        f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False, separators=(',', ':'))}"
        for key, value in fitted.items()
    )
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
