"""A page's code as statements, and which earlier ones each needs.

The unit is a statement, and each imported name is one. So a cell that only plans never waits for
a plotting package that the first cell happens to import, or for a tournament further up.
"""

import ast
import dis
import linecache
from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from types import CodeType

#: Methods whose answer may be used, and which change their object or show that it has changed.
CHANGING = {"pop", "popleft", "popitem", "setdefault", "send", "seed", "cache_info"}
#: What these make is changed by any use, as random numbers are.
EXHAUSTIBLE = {"default_rng", "Random", "RandomState", "iter"}
#: These only look at what they are given.
SHOWING = {"print", "display", "plots", "plt", "checker"}
#: Bound by ``from module import *``, and read by every statement.
STAR = "*"


@dataclass(eq=False)
class Statement:
    """One top-level statement, and what it does with the page's names."""

    cell: int
    #: Its text and its place, which tell whether it is the same as in the last run.
    identity: tuple[object, ...]
    #: Its code, or the error that keeps its cell from being read.
    code: CodeType | SyntaxError
    binds: set[str]
    reads: set[str] = field(default_factory=set)
    #: The names that its functions look up when they are called.
    reads_later: set[str] = field(default_factory=set)
    #: The names whose objects it visibly changes, as in ``x.append(1)`` or ``x[0] = 1``.
    touches: set[str] = field(default_factory=set)
    #: Those of them that count even if they are modules, as in ``random.seed(1)``.
    configures: set[str] = field(default_factory=set)
    #: The names that it passes to a call whose answer it drops, as in ``shuffle(x)``.
    hands_over: set[str] = field(default_factory=set)
    #: The top-level modules that it imports, anywhere.
    imports: set[str] = field(default_factory=set)
    node: ast.stmt | None = None
    #: The earlier statements that it needs, and those that made an object which it changes.
    needs: list["Statement"] = field(default_factory=list)
    changes: set["Statement"] = field(default_factory=set)

    @property
    def only_defines(self) -> bool:
        """Whether it runs none of the code in it."""
        return isinstance(self.node, ast.FunctionDef) and not self.node.decorator_list


def _root(node: ast.expr) -> set[str]:
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return {node.id} if isinstance(node, ast.Name) else set()


def _nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested(constant)


def _describe(statement: Statement, code: CodeType, node: ast.stmt) -> None:
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_NAME", "DELETE_NAME") and step.argval not in statement.binds:
            statement.reads.add(step.argval)
        if step.opname in ("STORE_NAME", "DELETE_NAME", "STORE_GLOBAL"):
            statement.binds.add(step.argval)
    for step in (step for inner in _nested(code) for step in dis.get_instructions(inner)):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME", "STORE_GLOBAL"):
            statement.reads_later.add(step.argval)
        if step.opname == "STORE_GLOBAL":
            statement.touches.add(step.argval)
    if isinstance(node, ast.If | ast.Try | ast.While | ast.Match):
        statement.reads |= statement.binds  # The branch that binds them may not be taken.
    for part in ast.walk(node):
        match part:
            case ast.Expr(ast.Call(function, given)) if not _root(function) & SHOWING:
                statement.hands_over.update(*map(_root, given))
        match part:
            case ast.Import(names=names):
                statement.imports |= {alias.name.partition(".")[0] for alias in names}
            case ast.ImportFrom(module=str(module), names=names):
                statement.imports.add(module.partition(".")[0])
                statement.binds |= {alias.name for alias in names} & {STAR}
            # A check changes only its own exercise's result, and needs no other check.
            case ast.Call(ast.Attribute(ast.Name("checker"), verb), [ast.Constant(str(key)), *_]):
                (statement.binds if verb == "check" else statement.reads).add(f"checker {key}")
            case ast.Expr(ast.Call(ast.Attribute(value=owner))) if _root(owner) != {"checker"}:
                statement.touches |= _root(owner)
            case ast.Call(ast.Attribute(owner, method)) if method in CHANGING:
                statement.configures |= _root(owner)
            case (
                ast.Attribute(ctx=ast.Store() | ast.Del())
                | ast.Subscript(ctx=ast.Store() | ast.Del())
            ):
                statement.configures |= _root(part)
            case ast.AugAssign(target=target):
                statement.touches |= _root(target)
    statement.touches |= statement.configures


def _split(node: ast.stmt) -> list[ast.stmt]:
    match node:
        case ast.Import(names=names):
            return [ast.copy_location(ast.Import([alias]), node) for alias in names]
        case ast.ImportFrom(module, names, level):
            return [ast.copy_location(ast.ImportFrom(module, [a], level), node) for a in names]
    return [node]


def parse(cell: int, source: str) -> list[Statement]:
    """A cell's statements. If it ends in an expression, that one's code gives its value."""
    name = f"<cell {cell} {sha256(source.encode(errors='replace')).hexdigest()[:8]}>"
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    nodes = [part for node in ast.parse(source, name).body for part in _split(node)]
    statements = []
    for place, node in enumerate(nodes):
        if node is nodes[-1] and isinstance(node, ast.Expr) and not source.rstrip().endswith(";"):
            code = compile(ast.Expression(node.value), name, "eval")
        else:
            code = compile(ast.Module([node], []), name, "exec")
        identity = cell, place, node.lineno, ast.dump(node)
        statements.append(statement := Statement(cell, identity, code, set(), node=node))
        _describe(statement, code, node)
    return statements


def read_page(sources: list[str], originals: list[str]) -> list[Statement]:
    """Every statement of a page, each linked to what it needs."""
    statements: list[Statement] = []
    #: For each name: the statement that last bound it, then those that have changed it since.
    history: dict[str, list[Statement]] = {}
    for cell, (source, original) in enumerate(zip(sources, originals, strict=True)):
        try:
            parsed = parse(cell, source)
        except SyntaxError as error:
            # Whoever needs what the book's own cell defined must hear of the error.
            names = {name for each in parse(cell, original) for name in each.binds}
            parsed = [Statement(cell, (cell, source), error, names)]
        for statement in parsed:
            _link(statement, history, edited=source != original)
            statements.append(statement)
    return statements


def _link(statement: Statement, history: dict[str, list[Statement]], edited: bool) -> None:
    used, touched = statement.reads | {STAR}, set[str]()
    if not statement.only_defines:
        used, touched = used | statement.reads_later - statement.binds, set(statement.touches)
        # It may call any function that it can reach, and those look their names up now.
        known = 0
        while len(used) > known:
            known = len(used)
            for other in with_needs([each for name in used for each in history.get(name, ())]):
                used |= other.reads_later
                touched |= other.touches & other.reads_later
    statement.needs = [each for name in sorted(used) for each in history.get(name, ())]
    if edited and not statement.only_defines:
        touched |= statement.hands_over & statement.reads
    for name in used & history.keys() - statement.binds:
        maker = history[name][0]
        if isinstance(maker.node, ast.Import | ast.ImportFrom):
            if name in statement.configures:
                statement.changes.add(statement)  # A module is not made afresh, so this is.
                history[name].append(statement)
        elif name in touched or (_exhaustible(maker) and not statement.only_defines):
            statement.changes |= (makers := _aliases(maker))
            for each in history.values():
                each += [statement] * (each[0] in makers)
        elif edited and name in statement.reads and not isinstance(maker.node, ast.FunctionDef):
            history[name].append(statement)  # A reader's code may change it in any way.
    if isinstance(statement.node, ast.AugAssign):
        statement.changes |= {each for name in statement.binds for each in history.get(name, ())}
    if STAR in statement.binds:
        history.setdefault(STAR, []).append(statement)
    history |= {name: [statement] for name in statement.binds - {STAR}}


def _aliases(maker: Statement) -> set[Statement]:
    """A statement and, if it only gave an object another name, those behind it."""
    renames = isinstance(maker.node, ast.Assign) and isinstance(
        maker.node.value, ast.Name | ast.Attribute | ast.Subscript
    )
    return {maker}.union(*map(_aliases, maker.needs if renames else ()))


def _exhaustible(maker: Statement) -> bool:
    calls = maker.code.co_names if isinstance(maker.code, CodeType) else ()
    return isinstance(maker.node, ast.Assign) and bool(EXHAUSTIBLE.intersection(calls))


def with_needs(statements: list[Statement]) -> set[Statement]:
    """Some statements, and all that they need, however indirectly."""
    found, todo = set(statements), list(statements)
    while todo:
        new = set(todo.pop().needs) - found
        found |= new
        todo += new
    return found
