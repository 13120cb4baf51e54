"""pandas and polars values as plain containers, whose cells are yet to be converted. It imports neither."""

import sys
from typing import Any

FRAME, SERIES = "<frame>", "<series>"
"""FRAME holds a frame's columns, each as a list under its name. SERIES holds the cells of a series."""
SPECIAL = "<special>"
"""The one key of an object that stands for a cell which JSON lacks, such as `{"<special>": "NaN"}`."""


def is_a(value: Any, module: str, *names: str) -> bool:
    """`isinstance` for classes given by name. It imports nothing: an unloaded module has no instances."""
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple([getattr(loaded, name, ()) for name in names]))


def describe_frame(value: Any) -> dict[str, Any] | None:
    """Return all that a frame, a series, an index or a pandas array holds. None for any other value."""
    if is_a(value, "polars", "DataFrame"):
        columns = {one.name: _polars_cells(one) for one in value.get_columns()}
        types = {name: str(dtype) for name, dtype in value.schema.items()}
        described = {FRAME: columns, "dtypes": types, "columns": value.columns, "shape": str(value.shape)}
    elif is_a(value, "polars", "Series"):
        described = {SERIES: _polars_cells(value), "dtype": str(value.dtype), "name": value.name}
    elif is_a(value, "pandas", "DataFrame"):
        names = list(value.columns)
        if len({name for name in names if type(name) is str}) < len(names):
            names = [f"{number}: {name}" for number, name in enumerate(names)]
        named = {name: value.iloc[:, number] for number, name in enumerate(names)}
        columns = {name: _cells(one) for name, one in named.items()}
        types = {name: _type(one.dtype) for name, one in named.items()}
        described = {FRAME: columns, "dtypes": types, "columns": _index(value.columns), **_labels(value)}
    elif is_a(value, "pandas", "Series"):
        described = {SERIES: _cells(value), "dtype": _type(value.dtype), "name": value.name, **_labels(value)}
    elif is_a(value, "pandas", "Index"):
        described = _index(value)
    elif is_a(value, "pandas.api.extensions", "ExtensionArray"):
        described = {SERIES: _cells(value), "dtype": _type(value.dtype)}
    else:
        return None
    return described | {"class": f"{type(value).__module__.partition('.')[0]}.{type(value).__name__}"}


def describe_cell(value: Any) -> dict[str, Any] | None:
    """Describe a cell that JSON cannot hold, such as NaN or a complex number. None for any other value."""
    if isinstance(value, float):
        return {SPECIAL: "NaN" if value != value else str(value)}
    if isinstance(value, complex) or is_a(value, "numpy", "complexfloating"):
        return {SPECIAL: {"real": value.real, "imag": value.imag}}
    if is_a(value, "pandas", "Interval"):
        return {SPECIAL: {"left": value.left, "right": value.right, "closed": value.closed}}
    if is_a(value, "pandas", "Period"):
        return {SPECIAL: repr(value)}
    return {SPECIAL: "NA"} if value is getattr(sys.modules.get("pandas"), "NA", None) else None


def _cells(column: Any) -> list[Any]:
    # NaT is a datetime, and as one it would become the text "NaT".
    nat = sys.modules["pandas"].NaT
    return [{SPECIAL: "NaT"} if one is nat else one for one in column.tolist()]


def _type(dtype: Any) -> Any:
    if dtype.name == "category":
        return {"categories": _index(dtype.categories), "ordered": dtype.ordered}
    return str(dtype)


def _index(index: Any) -> dict[str, Any]:
    if is_a(index, "pandas", "MultiIndex"):
        return {"levels": [_index(index.get_level_values(number)) for number in range(len(index.names))]}
    described = {"labels": _cells(index), "dtype": _type(index.dtype), "name": index.name}
    freq = getattr(index, "freqstr", None)
    return described | {"class": type(index).__name__} | ({"freq": freq} if freq else {})


def _labels(value: Any) -> dict[str, Any]:
    """Return the index of a pandas frame or series, and its `attrs` and flags unless they are the default."""
    flags = {} if value.flags.allows_duplicate_labels else {"allows_duplicate_labels": False}
    return {"index": _index(value.index), **flags, **({"attrs": value.attrs} if value.attrs else {})}


def _polars_cells(column: Any) -> list[Any]:
    # `to_list` would cut a time at any depth to microseconds.
    if is_a(column.dtype, "polars", "Struct"):
        fields = {one.name: _polars_cells(one) for one in column.struct.unnest().get_columns()}
        return [
            None if is_null else {name: cells[row] for name, cells in fields.items()}
            for row, is_null in enumerate(column.is_null())
        ]
    if column.dtype.is_nested():
        return [None if one is None else _polars_cells(one) for one in column]
    return list((column.dt.to_string() if column.dtype.is_temporal() else column).to_list())
