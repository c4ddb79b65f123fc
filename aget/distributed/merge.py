"""`aget merge`: the folders of a shared job's workers, as one run."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from aget.envelope import Result
from aget.errors import AgetError, Code, usage_error
from aget.jobs.fetch import MergeJob
from aget.outputs import manifest, mirror
from aget.store import files, journal, output_folder, runs
from aget.store.journal import History, Journal


def merge(job: MergeJob) -> Result:
    histories = {folder: _history(folder) for folder in job.folders}
    header = next(iter(histories.values())).header
    if any(history.header["shared_id"] != header["shared_id"] for history in histories.values()):
        raise usage_error(
            "These folders belong to different jobs.", "Give the workers' folders of one --job."
        )
    if job.mirror and header["options"]["content_format"] != "markdown":
        raise usage_error("--mirror needs Markdown pages.")
    _check_numbers(histories.values())
    run_id = runs.new_id(header["command"])
    target = job.output_dir or runs.folder_of(run_id)
    if target.resolve() in {folder.resolve() for folder in histories}:
        raise usage_error("--output-dir is one of the workers' folders.", "Choose a new one.")
    with contextlib.ExitStack() as locks:
        for folder in [*histories, target]:
            locks.callback(output_folder.lock(folder).release)
        output_folder.clear(target)
        merged = Journal.create(target, header | {"run_id": run_id})
        for history in histories.values():
            merged.add_targets(list(history.targets.values()))
        # A page that two workers fetched, because one was taken for dead, counts once: its success first.
        rows = [
            (row, folder)
            for folder, history in histories.items()
            for row in history.rows.values()
            if row["status"] != "ok" or output_folder.has_page(folder, row)
        ]
        for row, folder in sorted(rows, key=lambda pair: (pair[0]["index"], pair[0]["status"] != "ok")):
            if row["index"] not in merged.history.rows:
                _copy_item(folder, target, row["index"])
                merged.add_row(output_folder.point_into(target, row["index"], row))
        details = max(
            (h.details for h in histories.values()),
            key=lambda d: (d.get("scheduled", 0), d.get("done", False)),
        )
        is_whole = details.get("done") and len(merged.history.rows) >= details["scheduled"]
        data = manifest.build(target, merged.history, details | {"workers": len(histories)}, not is_whole)
        if job.mirror:
            mirror.write(job.mirror, data, target)
        result = manifest.write(target, merged.history, data)
    if not is_whole:
        result.interrupted = False
        result.warnings.append(
            "Pages are missing: the job has not ended, or a worker's folder is not here whole."
        )
    return result


def _history(folder: Path) -> History:
    history = journal.read(folder)
    if history is None or not history.header.get("shared_id"):
        raise usage_error(
            f"{folder} is not the folder of a --redis worker.", "Give each worker's --output-dir."
        )
    return history


def _check_numbers(histories: Iterable[History]) -> None:
    """A Redis that goes back to a snapshot gives out numbers again, and one page would hide another."""
    addresses: dict[int, str] = {}
    for row in (row for history in histories for row in history.rows.values()):
        if addresses.setdefault(row["index"], row["url"]) != row["url"]:
            message = f"Two pages have the number {row['index']}, so Redis lost data during the job."
            raise usage_error(message, "Run it again under another --job.")


def _copy_item(source: Path, target: Path, number: int) -> None:
    old, new = (output_folder.item_folder(folder, number) for folder in (source, target))
    for path in (path for path in output_folder.item_files(old) if not path.is_symlink()):
        copy = files.make_folder(new) / path.name
        if path.name != runs.METADATA:
            files.write_bytes(copy, path.read_bytes())
            continue
        try:
            files.write_json(copy, output_folder.point_into(target, number, files.read_object(path)))
        except (ValueError, AttributeError):
            raise AgetError(Code.IO, f"{path} is damaged.", "Copy it again, or delete it.") from None
