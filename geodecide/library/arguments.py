"""The types of the arguments that several functions take."""

from collections.abc import Mapping
from os import PathLike

type File = str | PathLike[str]
type Parameters = Mapping[str, object] | None
