"""Gets a model on first use, and keeps it in a form that loads quickly."""

import hashlib
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from aget.errors import AgetError, Code
from aget.store import files

FOLDER_VARIABLE = "AGET_SEMANTIC_MODEL"
SOURCE_FILES = ("config.json", "tokenizer.json", "model.safetensors")
GRAPH, TOKENIZER, TABLES = "layers.onnx", "tokenizer.json", "tables.safetensors"
# Part of the folder's name: raise it when the same model would be prepared otherwise.
VERSION = 1


class HubModel(NamedTuple):
    name: str
    revision: str
    megabytes: int

    @property
    def download_command(self) -> str:
        return f"hf download {self.name} {' '.join(SOURCE_FILES)} --local-dir model"


ENGLISH = HubModel("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", 90)
MULTILINGUAL = HubModel(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    480,
)


def is_prepared(model: HubModel = ENGLISH) -> bool:
    return all((_folder(model) / name).is_file() for name in (GRAPH, TOKENIZER, TABLES))


def prepared_folder(model: HubModel) -> Path:
    own, folder = own_source(), _folder(model)
    if not is_prepared(model):
        source = own or _downloaded(model)
        with tempfile.TemporaryDirectory(dir=files.make_folder(folder.parent)) as scratch:
            _prepare(source, Path(scratch))
            for path in Path(scratch).iterdir():
                path.replace(files.make_folder(folder) / path.name)
    return folder


def own_source() -> Path | None:
    """The user's model, which stands in for both of aget's."""
    return Path(given).expanduser().absolute() if (given := os.environ.get(FOLDER_VARIABLE)) else None


def _folder(model: HubModel) -> Path:
    return (
        files.home()
        / "models"
        / f"{_stamp(own) if (own := own_source()) else model.revision[:16]}-v{VERSION}"
    )


def _stamp(folder: Path) -> str:
    if missing := [name for name in SOURCE_FILES if not (folder / name).is_file()]:
        message = f"{FOLDER_VARIABLE} names {folder}, which lacks {', '.join(missing)}."
        raise AgetError(
            Code.BACKEND_UNAVAILABLE, message, f"To make such a folder: {ENGLISH.download_command}"
        )
    stat = (folder / "model.safetensors").stat()
    return hashlib.sha256(f"{folder} {stat.st_size} {stat.st_mtime_ns}".encode()).hexdigest()[:16]


def _downloaded(model: HubModel) -> Path:
    import logging

    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    if not sys.stderr.isatty():  # A program may be reading it for an envelope.
        disable_progress_bars()
    try:
        paths = [
            hf_hub_download(model.name, name, revision=model.revision, token=False) for name in SOURCE_FILES
        ]
    except Exception as error:  # The hub's client raises its own errors, its HTTP library's and the system's.
        message = (
            f"The model {model.name} ({model.megabytes} MB) could not be downloaded ({type(error).__name__})."
        )
        command = model.download_command
        retry = f"Where there is a network, run {command}. Then set {FOLDER_VARIABLE} to that folder."
        raise AgetError(Code.BACKEND_UNAVAILABLE, message, retry) from None
    return Path(paths[0]).parent


def _prepare(source: Path, target: Path) -> None:
    import numpy as np
    from safetensors import SafetensorError
    from safetensors.numpy import load_file, save_file

    from aget.reading.search.semantic import graph

    try:
        stored = load_file(source / "model.safetensors")
        weights = {
            name.removeprefix("bert."): each.astype(np.float32, copy=False) for name, each in stored.items()
        }
        (target / GRAPH).write_bytes(graph.build(weights, json.loads((source / "config.json").read_bytes())))
        tables = {
            name: weights[f"embeddings.{name}_embeddings.weight"]
            for name in ("word", "position", "token_type")
        }
        centred = tables["word"] - tables["word"].mean(axis=0)
        tables |= {"centre": tables["word"].mean(axis=0), "length": np.linalg.norm(centred, axis=1)}
    except (SafetensorError, LookupError, ValueError, TypeError):
        message = f"{source} does not hold a sentence model of the BERT kind."
        raise AgetError(
            Code.BACKEND_UNAVAILABLE, message, f"To get one: {ENGLISH.download_command}"
        ) from None
    save_file(tables, target / TABLES)
    shutil.copyfile(source / TOKENIZER, target / TOKENIZER)
