"""Hugging Face data sets: on the hub, saved to disk, or in memory."""

from collections.abc import Iterator, Mapping, Sized
from pathlib import Path
from typing import Any

from lexaudit.core.errors import IncompleteError, InputError, first_line, require_extra
from lexaudit.data.binary_files import name_classes
from lexaudit.data.options import TableOptions
from lexaudit.data.sample import bounded
from lexaudit.data.table import Table, table_of_records

HUB_PREFIX = "hf://datasets/"
_HELD_OUT_SPLITS = ("validation", "dev", "test")


def is_saved_dataset(folder: Path) -> bool:
    return any((folder / name).is_file() for name in ("dataset_dict.json", "dataset_info.json"))


def read_dataset(name: str, options: TableOptions) -> Table:
    """`name` is hf://datasets/OWNER/NAME[@REVISION], or a folder from `save_to_disk`."""
    require_extra("datasets", "datasets")
    import datasets

    repo, _, revision = name.removeprefix(HUB_PREFIX).partition("@")
    try:
        if name.startswith(HUB_PREFIX):
            loaded = datasets.load_dataset(
                repo, options.subset, revision=revision or None, streaming=True
            )
        else:
            loaded = datasets.load_from_disk(name)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"The data set {name} cannot be loaded ({first_line(error)}); check its name, "
            "--subset and the connection."
        ) from None
    return table_of_dataset(name, loaded, options)


def table_of_dataset(name: str, dataset: Any, options: TableOptions) -> Table:
    if isinstance(dataset, Mapping):
        usual = (*_HELD_OUT_SPLITS, *(dataset if len(dataset) == 1 else ()))
        chosen = options.split or next((one for one in usual if one in dataset), None)
        if chosen not in dataset:
            raise InputError(f"{name} has the splits {', '.join(dataset)}; name one with --split.")
        dataset = dataset[chosen]
    # A stream in memory may have been cut short, whatever size its card states.
    from_hub = name.startswith(HUB_PREFIX)
    records = _records(name, dataset)
    if not isinstance(dataset, Sized):
        stated = (dataset.info.splits or {}).get(str(dataset.split)) if from_hub else None
        records = bounded(name, records, options, stated and stated.num_examples)
    return table_of_records(name, records)


def _records(name: str, dataset: Any) -> Iterator[dict[str, Any]]:
    features = {key: getattr(one, "feature", one) for key, one in (dataset.features or {}).items()}
    names = {key: one.names for key, one in features.items() if hasattr(one, "names")}
    try:
        for record in dataset.with_format(None):
            yield name_classes(record, names)
    except Exception as error:
        raise IncompleteError(
            f"Reading {name} stopped ({first_line(error)}); run the command again."
        ) from error
