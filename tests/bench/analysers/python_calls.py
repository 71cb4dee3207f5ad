"""What jedi says that each Python call calls. ../call_edges.py describes the input and the output."""

import json
import sys
import sysconfig
from pathlib import Path

import jedi
import parso

CHECKOUT = Path.cwd()
DEFINITIONS = ("function", "class")
# Jedi gives a module for an import that it cannot follow, and an instance for an enum's class method.
NON_ANSWERS = ("module", "namespace", "instance")


def callee_names(module):
    """The name before each argument list, and the name that ends a decorator."""
    leaf = module.get_first_leaf()
    while following := leaf.get_next_leaf():
        is_called = following.value == "(" and following.parent.type in ("trailer", "decorator")
        is_applied = following.type == "newline" and following.parent.type == "decorator"
        if leaf.type == "name" and (is_called or is_applied):
            yield leaf
        leaf = following


def is_in_checkout(definition):
    return definition.line and definition.module_path and definition.module_path.is_relative_to(CHECKOUT)


def overload_lines(definition):
    """Jedi names one `def` of an overloaded function, but each of them is that function."""
    module = parso.parse(definition.module_path.read_bytes(), path=definition.module_path, cache=True)
    function = module.get_leaf_for_position((definition.line, definition.column + 1)).parent
    scope = function.search_ancestor("funcdef", "classdef", "file_input")
    namesakes = [each for each in scope.iter_funcdefs() if each.name.value == definition.name]
    decorators = (decorator.get_code() for each in namesakes for decorator in each.get_decorators())
    is_overloaded = any(decorator.rstrip().endswith("overload") for decorator in decorators)
    return [each.name.line for each in namesakes] if is_overloaded else [definition.line]


def described(definition, is_callable):
    file = definition.module_path.relative_to(CHECKOUT).as_posix()
    lines = overload_lines(definition) if definition.type == "function" else [definition.line]
    return [{"file": file, "line": line, "name": definition.name, "callable": is_callable} for line in lines]


def targets_of(script, position):
    found = script.goto(*position, follow_imports=True)
    found = [each for each in found if each.type not in NON_ANSWERS]
    own = [each for each in found if is_in_checkout(each)]
    if not own:
        return "external" if found else "undecided"
    targets = [target for each in own for target in described(each, each.type in DEFINITIONS)]
    if not any(each.type in DEFINITIONS for each in own):  # what the variable holds is right as well
        held = [each for each in script.infer(*position) if each.type in DEFINITIONS and is_in_checkout(each)]
        targets += [target for each in held for target in described(each, False)]
    return targets


def main():
    # Guessing a parameter's type from the function's callers is slow, and is not evidence.
    jedi.settings.dynamic_params = False
    # No installed packages, so that the answers are the same on every machine.
    search_path = [str(CHECKOUT), str(CHECKOUT / "src"), sysconfig.get_path("stdlib")]
    project = jedi.Project(CHECKOUT, sys_path=search_path)
    environment = jedi.InterpreterEnvironment()
    for file in sys.stdin.read().splitlines():
        if not file.startswith(sys.argv[1]):
            continue
        code = Path(file).read_text("utf-8", "replace")
        script = jedi.Script(code, path=file, project=project, environment=environment)
        for name in callee_names(parso.parse(code)):
            try:
                targets = targets_of(script, name.end_pos)
            except Exception as error:  # jedi fails in many ways on odd code, and one site is no great loss
                print(f"{file}:{name.line}: {error!r}", file=sys.stderr)
                targets = "undecided"
            print(json.dumps({"file": file, "line": name.line, "name": name.value, "targets": targets}))


if __name__ == "__main__":
    main()
