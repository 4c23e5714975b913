"""Carries out `waypost parse` and `waypost geocode`, given the flags that were set."""

import os
import signal
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

import orjson
from typer import Exit, echo

from service import operations
from service.errors import InvalidRequest
from service.files.errors import RunError
from service.files.formats import STANDARD_STREAM
from service.inputs import GeocodeItem, GeocodeOptions, ParseItem
from service.limits import BATCH_LIMIT, SINGLE_LIMIT
from service.structured import FIELD_NAMES
from service.terminal.escaping import visible, visible_lines
from service.validation import validate

if TYPE_CHECKING:
    from service.files.answering import Engine

Operation = Literal["parse", "geocode"]
Flags = Mapping[str, Any]

_COLUMN_FLAGS = {"text": "column"} | {name: f"{name.removesuffix('_name')}_column" for name in FIELD_NAMES}
_FILE_FLAGS = ("input", "output", *_COLUMN_FLAGS.values(), "header", "from_", "to", "encoding", "sheet", "workers")
_FAILURE = 1
# What a shell reports for a command that SIGINT or SIGPIPE ended.
_INTERRUPTED, _PIPE_CLOSED = 130, 141


def run(operation: Operation, flags: Flags) -> None:
    address = {name: flags[name] for name in ("text", *FIELD_NAMES) if name in flags}
    options = {name: flags[name] for name in GeocodeOptions.__annotations__ if name in flags}
    try:
        if address:
            _refuse(flags, _FILE_FLAGS, "is for a file, and cannot go with one address")
            _answer_one(operation, _checked(operation, address | options), flags)
        elif "input" in flags or not sys.stdin.isatty():
            _answer_file(operation, options, flags)
        else:
            raise InvalidRequest("Give an address in quotes, or a file with --input.")
    except RunError as error:
        echo(f"Error: {visible(str(error))}", err=True)
        _say_how_to_resume(flags)
        raise Exit(_FAILURE) from None
    except InvalidRequest as error:
        raise InvalidRequest(visible(str(error))) from None
    except KeyboardInterrupt:
        echo("Interrupted.", err=True)
        _say_how_to_resume(flags)
        raise Exit(_INTERRUPTED) from None
    except BrokenPipeError:
        # Python would complain at exit that it cannot flush the rest.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise Exit(_PIPE_CLOSED) from None


def _answer_one(operation: Operation, item: dict[str, Any], flags: Flags) -> None:
    defaults = {"limit": SINGLE_LIMIT} if operation == "geocode" else {}
    answer = operations.single(list(_engine(flags).answer(operation, defaults, [item])))
    if sys.stdout.isatty() and "json" not in flags:
        from service.terminal.tables import show_parse, show_places

        (show_parse if operation == "parse" else show_places)(answer)
    else:
        # As bytes, since JSON is UTF-8 whatever the locale.
        echo(visible_lines(orjson.dumps(answer, option=orjson.OPT_INDENT_2).decode()).encode())


def _answer_file(operation: Operation, options: dict[str, Any], flags: Flags) -> None:
    from service.files import job
    from service.files.results import Task

    _refuse(flags, ("debug", "json"), "is for one address, and cannot go with a file")
    if options.pop("limit", BATCH_LIMIT) != BATCH_LIMIT:
        raise InvalidRequest("--limit is for one address. Each row of a file gets its best place.")
    options = _checked(operation, {"text": "", **options})
    del options["text"]
    if "country" in options:
        # Checking leaves them in no fixed order, and a resumed run must find the same options.
        options["country"] = ",".join(sorted(options["country"].split(",")))
    settings = job.Job(
        input=flags.get("input", STANDARD_STREAM),
        output=None if flags.get("output") == STANDARD_STREAM else flags.get("output"),
        columns={part: flags.get(flag, ()) for part, flag in _COLUMN_FLAGS.items()},
        input_format=flags.get("from_"),
        output_format=flags.get("to"),
        encoding=flags.get("encoding", "utf-8"),
        sheet=flags.get("sheet"),
        workers=flags.get("workers"),
        has_header=flags.get("header"),
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    job.run(settings, Task(operation, options), _engine(flags))


def _engine(flags: Flags) -> "Engine":
    if "url" in flags:
        from service.files.remote import Remote

        return Remote(flags["url"])
    from service.files.local import Local

    return Local(flags.get("model"), flags["device"], flags.get("gazetteer"))


def _checked(operation: Operation, item: dict[str, Any]) -> dict[str, Any]:
    return dict(validate(ParseItem, item) if operation == "parse" else validate(GeocodeItem, item))


def _refuse(flags: Flags, names: tuple[str, ...], reason: str) -> None:
    if name := next((name for name in names if name in flags), None):
        name = f"no_{name}" if flags[name] is False else name
        raise InvalidRequest(f"--{name.rstrip('_').replace('_', '-')} {reason}.")


def _say_how_to_resume(flags: Flags) -> None:
    from service.files.destination import resume_folder

    if "output" in flags and (folder := resume_folder(flags["output"])).exists():
        echo(visible(f"Run the same command again to resume, or delete {folder}, which holds addresses."), err=True)
