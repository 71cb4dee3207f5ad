"""What the command lines share: help and version, `call`, `serve`'s flags, and the error boundary."""

import argparse
import contextlib
import io
import json
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn

from .. import __version__
from .errors import Failure, Misuse
from .operations import Param
from .ranking import did_you_mean, near_misses

Arguments = argparse.Namespace


class _Parser(argparse.ArgumentParser):
    advice: Mapping[str, str] = {}  # by the name of a command that it lacks

    def error(self, message: str) -> NoReturn:
        """Among a hundred commands, the near ones say more than a list of them all."""
        if unknown := re.match(
            r"argument COMMAND: invalid choice: (?>'(.*?)' \(choose from )(.*)\)", message
        ):
            names = re.findall(r"[\w:-]+", unknown[2])
            advice = self.advice.get(unknown[1]) or did_you_mean(unknown[1], names).strip()
            message = f"no command `{unknown[1]}`. {advice or '--help lists them.'}"
        elif message.endswith("required: COMMAND"):
            self.exit(Misuse.exit_code, self.format_help())
        super().error(message)


class Program:
    """A command line. Its help, and that of each command, ends with an example."""

    def __init__(self, parser: argparse.ArgumentParser) -> None:
        self.parser = parser
        self._commands: Any = None
        self._everywhere: dict[str, dict[str, Any]] = {}
        self._sections: list[tuple[str, dict[str, str]]] = [("", {})]  # each with what its commands do

    @classmethod
    def named(cls, name: str, about: str, example: str, advice: Mapping[str, str] | None = None) -> "Program":
        """`advice`: what to say to someone who names a command that it lacks."""
        parser = _Parser(prog=name, **_help(about, example))
        parser.advice = {"help": "Pass --help.", "version": "Pass --version.", **(advice or {})}
        parser.set_defaults(parser=parser, calls_a_tool=False)
        parser.add_argument("--version", action="version", version=f"{name} {__version__}")
        return cls(parser)

    def command(
        self,
        name: str,
        about: str,
        example: str,
        run: Callable[[Arguments], int | None] | None = None,
        aliases: Sequence[str] = (),
        own_options: Sequence[str] = (),
    ) -> "Program":
        """`own_options`: those that stand everywhere, and that this command defines in its own way."""
        if self._commands is None:
            self._commands = self.parser.add_subparsers(metavar="COMMAND", required=True)
        parser = self._commands.add_parser(name, help=about, aliases=aliases, **_help(about, example))
        parser.set_defaults(run=run, parser=parser)
        self._sections[-1][1][name] = about
        command = Program(parser)
        for flag, settings in self._everywhere.items():
            if flag not in own_options:
                command.everywhere(flag, **settings | {"default": argparse.SUPPRESS})
        return command

    def section(self, title: str) -> None:
        """The commands that follow stand under this title in `--help --all`."""
        self._sections.append((title, {}))

    def by_default(self, name: str) -> None:
        """This command runs when none is named."""
        self._commands.required = False
        self.parser.set_defaults(run=None, default_command=name)

    def abridge_help(self, daily: Sequence[str], by_default: str) -> None:
        """For a program with many commands. `by_default` runs when none is named."""
        self.by_default(by_default)
        self.flag("--all", "with --help: every command")
        self._commands.help = argparse.SUPPRESS
        sections = [(title, commands) for title, commands in self._sections if commands]
        about = {name: text for _, commands in sections for name, text in commands.items()}
        if "--all" not in sys.argv:
            shown = {name: about[name] for name in daily if name in about}
            sections = [("Daily commands (--help --all has the rest)", shown)]
        width = max((len(name) for _, commands in sections for name in commands), default=0)
        listings = [
            "\n".join([f"{title}:", *(f"    {name:{width}}  {text}" for name, text in commands.items())])
            for title, commands in sections
        ]
        self.parser.usage = "%(prog)s [OPTIONS] COMMAND …"
        self.parser.description = "\n\n".join([self.parser.description or "", *listings])

    def everywhere(self, flag: str, **settings: Any) -> None:
        """An option that may stand before or after any command's name."""
        self._everywhere[flag] = settings
        self.option(flag, **settings)

    def option(self, *flags: str, **settings: Any) -> None:
        self.parser.add_argument(*flags, **settings)

    def flag(self, name: str, about: str) -> None:
        self.parser.add_argument(name, action="store_true", help=about)

    def takes_tool_call(self) -> None:
        self.parser.set_defaults(calls_a_tool=True)
        self.option("tool", nargs="?", default="more", help="a tool's name; without one, all are named")
        self.option("arguments", nargs="?", default="{}", help="a JSON object, or - to read it from stdin")

    def takes_format(self) -> None:
        self.everywhere("--format", default="text", choices=("text", "json"), help="default: text")
        self.everywhere("--json", dest="format", action="store_const", const="json", help="print uncut JSON")

    def takes_params(
        self,
        params: Mapping[str, Param],
        positional: Sequence[str] = (),
        short: Mapping[str, str] | None = None,
    ) -> None:
        """An operation's parameters: these in order, and the others as options. The operation checks them."""
        for name in positional:
            count = None if params[name].required else "?"
            self.option(name, nargs=count, help=_about(params[name]))
        for name, param in params.items():
            if name in positional:
                continue
            flags = [*filter(None, [(short or {}).get(name)]), _flag_for(name)]
            if param.type == "boolean":
                self.option(*flags, dest=name, action="store_true", default=None, help=_about(param))
            else:
                action = "append" if param.takes_objects else "store"
                self.option(*flags, dest=name, action=action, required=param.required, help=_about(param))

    def takes_toolsets(self, others: str = "code, graph", default: str | None = "core") -> None:
        self.option(
            "--tools", default=default, metavar="SET,…", help=f"to list: core (default), {others}, all"
        )

    def main(self) -> NoReturn:
        """Run the chosen command. Expected failures end as one line on stderr, never a traceback."""
        _start_again_in_utf8()
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="replace")
        arguments = self._parsed(sys.argv[1:])
        if not arguments.run:
            arguments = self._parsed([*sys.argv[1:], arguments.default_command])
        try:
            status = arguments.run(arguments)
            sys.stdout.flush()
        except KeyboardInterrupt:
            status = 130
        except BrokenPipeError:  # `| head` has seen enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            status = 0
        except (Failure, OSError) as error:
            message = _explained(error)
            if isinstance(error, Misuse) and not arguments.calls_a_tool:
                message = _as_typed(message, arguments.parser, sys.argv[1:])
            print(f"{self.parser.prog}: {message}", file=sys.stderr)
            status = error.exit_code if isinstance(error, Failure) else 1
        sys.exit(status or 0)

    def _parsed(self, words: list[str]) -> Arguments:
        """What is left over is refused by the command that was named, whose usage shows what it takes."""
        arguments, unknown = self.parser.parse_known_args(words)
        if unknown:
            flags = re.findall(r"(?<=--)[a-z][\w-]*", arguments.parser.format_usage())
            near = near_misses(unknown[0].lstrip("-"), flags, 1) if unknown[0].startswith("--") else []
            advice = f" Did you mean --{near[0]}?" if near else ""
            arguments.parser.error(f"unrecognized arguments: {' '.join(unknown)}.{advice}")
        return arguments


def _start_again_in_utf8() -> None:
    """Agents, git and our databases spell file names in UTF-8, so we must too, whatever the locale."""
    if sys.getfilesystemencoding() == "utf-8":
        return
    with contextlib.suppress(UnicodeDecodeError):  # what was typed in the locale's own letters would be lost
        os.fsencode(" ".join(sys.argv)).decode()
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def _explained(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)


def _as_typed(message: str, parser: argparse.ArgumentParser, words: Sequence[str]) -> str:
    """An operation's refusal names its own arguments, which a command line spells otherwise."""
    typed = {word.partition("=")[0] for word in words}
    spellings = {}
    for action in parser._actions:
        # A word that was typed may be quoted as a value, and a flag without a value may mean the opposite.
        if action.dest in typed or action.nargs == 0:
            continue
        flags = sorted(action.option_strings, key=lambda flag: (flag not in typed, not flag.startswith("--")))
        spellings[action.dest] = flags[0] if flags else action.metavar or action.dest
    message = re.sub(r"`(\w+)`", lambda name: f"`{spellings.get(name[1], name[1])}`", message)
    return re.sub(r" Use \w+\([\w?, ]*\)\.\Z", f" See `{parser.prog} --help`.", message)


def tool_arguments(arguments: Arguments) -> dict[str, object]:
    """The arguments of a command that `takes_tool_call` and `takes_format`."""
    try:
        given = json.loads(sys.stdin.buffer.read() if arguments.arguments == "-" else arguments.arguments)
    except (ValueError, RecursionError) as error:
        raise Misuse(
            f"""The arguments are not valid JSON ({error}). Write '{{"name": "value"}}'."""
        ) from None
    if not isinstance(given, dict):
        raise Misuse("""The arguments must be a JSON object, such as '{"name": "value"}'.""")
    return given | ({"format": "json"} if arguments.format == "json" else {})


def _flag_for(name: str) -> str:
    """In kebab case, from snake or camel case."""
    return "--" + re.sub(r"_|(?=[A-Z])", "-", name).lower()


def _about(param: Param) -> str:
    return "; ".join(filter(None, [param.about, ", ".join(param.choices)])).replace("%", "%%")


def _help(about: str, example: str) -> dict[str, Any]:
    formatter = argparse.RawDescriptionHelpFormatter
    return {"description": about, "epilog": f"example:\n  {example}", "formatter_class": formatter}
