"""Fetches a model's files from Hugging Face."""

import os
import sys
from pathlib import Path

from bywhom.base.errors import ModelUnavailable
from bywhom.nlp.models.catalog import ModelChoice

ONNX_FILES = ("model.onnx", "onnx/model.onnx")

_DESCRIPTIONS = (
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "vocab.json",
    "vocab.txt",
    "merges.txt",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "1_Pooling/config.json",
)
_TIMEOUT_SECONDS = 15


def download(choice: ModelChoice, target: Path) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub as hub
    from huggingface_hub.errors import HfHubHTTPError
    from huggingface_hub.utils.tqdm import disable_progress_bars

    try:
        # Asked first because it fails at once with no network, where a file's download retries for a long time.
        info = hub.model_info(choice.name, revision=choice.revision, timeout=_TIMEOUT_SECONDS)
        offered = {item.rfilename for item in info.siblings or ()}
        size = f" ({choice.download_mb} MB)" if choice.download_mb else ""
        print(f"Downloading the {choice.job} model, {choice.name}{size}. This happens once.", file=sys.stderr)
        with disable_progress_bars():
            for name in offered.intersection(_DESCRIPTIONS):
                hub.hf_hub_download(choice.name, name, revision=info.sha, local_dir=target)
        for name in _weight_files(choice, offered):
            hub.hf_hub_download(choice.name, name, revision=info.sha, local_dir=target)
    except HfHubHTTPError as error:
        raise ModelUnavailable(f"Hugging Face refused it with status {error.response.status_code}") from error
    except Exception as error:
        # The client raises its HTTP library's errors, and that library changes between its versions.
        if isinstance(error, OSError) and error.filename:
            raise
        raise ModelUnavailable(f"it could not be downloaded ({type(error).__name__})") from error


def _weight_files(choice: ModelChoice, offered: set[str]) -> list[str]:
    # The defaults are assembled even where an export is offered, since ours is smaller and faster.
    own = next((name for name in ONNX_FILES if name in offered and not choice.revision), None)
    return sorted(name for name in offered if name.startswith(own)) if own else [*offered & {"model.safetensors"}]
