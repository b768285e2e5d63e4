"""Which variables can be kept encrypted, and who has to decrypt them.

A function can reach a variable by naming it, or one whose initializer leads to it. Each such
function decrypts it on entry. What other files can reach is also decrypted at start-up, and so is
what the program writes, which a late thread must not decrypt a second time.
"""

from __future__ import annotations

import re

from ollvm_cipher import Cipher, add_helper
from ollvm_pass import is_immediate_assembly
from ollvm_start_up import BOUNDS, has_list, is_hosted, run_at_start_up, run_list_first

from neverc_plugin.objects import IRFunction, IRGlobal, IRVariable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

    from ollvm_pass import Subject, Unit

    from neverc_plugin.objects import IRBuilder, IRValue

MAX_SIZE = 16 << 20
LOCAL = ("private", "internal")
# Ours, and those that LLVM, sanitizers, profilers and C++'s run-time library read for themselves.
RESERVED = (
    *(".ollvm.", "llvm.", "__llvm", "__prof", "__covrec", "__sancov", "__asan", "___asan"),
    *("__hwasan", "__odr_asan", "_ZT", "??_R", "??_7", "??_8", "_CT", "_TI"),
)
# Other files define these, but never encrypted.
PLAIN = ("stdin", "stdout", "stderr", "__dso_handle", "__stack_chk_guard", *BOUNDS)
MSVC_LITERAL = "??_C@"


def is_systems(symbol: IRGlobal) -> bool:
    """Such as `__stack_chk_guard`, which is read before any code of the program runs."""
    return symbol.linkage not in LOCAL and bool(re.match("_[^Z]", symbol.name))


def is_literal(variable: IRVariable) -> bool:
    """Clang's names, and that of the text which LLVM makes for `puts`."""
    is_named_so = variable.name.lstrip(".").partition(".")[0] == "str"
    return (is_named_so and variable.linkage != "external") or variable.name.startswith(
        MSVC_LITERAL
    )


def is_huge(variable: IRVariable) -> bool:
    assert variable.value_type
    return variable.module.size_of(variable.value_type) > MAX_SIZE


def may_hold_secret(variable: IRVariable, is_secret: Callable[[IRVariable, bytes], bool]) -> bool:
    is_emitted = variable.linkage != "available_externally" and variable.section != "llvm.metadata"
    if not is_emitted or not variable.name or variable.name.startswith(RESERVED):
        return False
    assert variable.initializer
    if is_huge(variable):
        return variable.initializer.reference != "zeroinitializer"
    data = variable.module.bytes_of(variable.initializer)[0]
    return any(data) and is_secret(variable, data)


def users_of(value: IRValue) -> Iterator[IRGlobal | None]:
    """The functions and variables that name it. None stands for what the IR does not show."""
    for user in value.users:
        if function := user.function:
            yield None if function.has_attribute("naked") else function
            # Assembly can put such an address in a table for others.
            if is_immediate_assembly(user):
                yield None
        elif not isinstance(user, IRGlobal):
            yield from users_of(user)
        elif user.name != "llvm.global.annotations":
            yield user if isinstance(user, IRVariable) else None


def closure(
    roots: Iterable[IRGlobal], edges: Mapping[IRGlobal, Sequence[IRGlobal]]
) -> dict[IRGlobal, IRGlobal]:
    """All that the roots lead to, each with the first root that does."""
    found: dict[IRGlobal, IRGlobal] = {}
    for root in roots:
        pending = [root]
        while pending:
            if (node := pending.pop()) not in found:
                found[node] = root
                pending += edges.get(node, ())
    return found


class Vault:
    def __init__(self, unit: Unit, name: str) -> None:
        self.unit, self.name = unit, name
        self.users: dict[IRGlobal, list[IRGlobal]] = {}
        self.held: dict[IRGlobal, list[IRGlobal]] = {}
        doors: list[IRGlobal] = []
        for each in unit.module.variables:
            if each.is_declaration or each.name.startswith(".ollvm."):
                continue
            users = dict.fromkeys(users_of(each))
            self.users[each] = [user for user in users if user]
            for user in self.users[each]:
                self.held.setdefault(user, []).append(each)
            is_own = each.linkage in LOCAL or each.name.startswith(MSVC_LITERAL)
            if None in users or each.section or not is_own:
                doors.append(each)
        self.exposed = closure(doors, self.held)
        public = (x for x in doors if x.linkage not in LOCAL and x.visibility != "hidden")
        self.exported = closure(public, self.held)

    def subject(self, symbol: IRGlobal) -> Subject | None:
        if isinstance(symbol, IRFunction):
            return self.unit.functions.get(symbol)
        is_named = symbol.linkage != "private" and not symbol.name.startswith(
            (*RESERVED, MSVC_LITERAL)
        )
        return self.unit.variable(symbol) if is_named else None

    def wanted(self) -> list[IRVariable]:
        """What the functions with the pass can reach, and such variables as need no function."""
        roots: list[IRGlobal] = [code.function for code in self.unit.having(self.name)]
        for each in self.users:
            subject = (each in self.exposed or each.annotations) and self.subject(each)
            # Without optimisation, a literal that was folded away is still emitted.
            is_unused = each.linkage == "private" and not self.users[each]
            roots += [each] if is_unused or (subject and self.name in subject.passes) else []
        refusing = {each for each in self.users if f"no{self.name}" in each.annotations}
        edges = {user: [x for x in held if x not in refusing] for user, held in self.held.items()}
        return [each for each in closure(roots, edges) if isinstance(each, IRVariable)]

    def needs_start_up(self, variable: IRVariable) -> bool:
        return variable in self.exposed or not variable.is_constant

    def obstacle(self, variable: IRVariable, start: IRFunction) -> str | None:
        if variable.section:
            return "it has a section of its own"
        if is_huge(variable):
            return "it is larger than 16 MiB"
        if is_systems(variable):
            return "its name is reserved for the system"
        if variable.is_thread_local:
            return "it is thread-local"
        if variable.linkage == "external" and variable.is_preemptible:
            return "another definition may take its place (make it static or hidden)"
        is_definite = variable.linkage in (*LOCAL, "external")
        if not is_definite and not variable.name.startswith(MSVC_LITERAL):
            return "another definition may take its place"
        if not self.needs_start_up(variable):
            return None
        how = "other files can reach it" if variable in self.exposed else "it is not const"
        if start.has_attribute("no-builtins") or not is_hosted(self.unit):
            return f"{how}, and a freestanding program may run no constructors"
        if variable in self.exposed and self.unit.frame.object_format == "macho":
            return f"{how}, and Mach-O gives constructors no order"
        return None

    def subjects(self, variables: Iterable[IRGlobal]) -> Iterator[tuple[Subject, IRGlobal]]:
        """All who have the pass and can reach one of the variables, each with such a one."""
        for symbol, variable in closure(variables, self.users).items():
            subject = self.subject(symbol)
            if subject and self.name in subject.passes:
                yield subject, variable

    def report(self, secrets: list[IRVariable], obstacles: dict[IRGlobal, str]) -> None:
        hidden = closure(secrets, self.users)
        for subject, _ in self.subjects(secrets):
            named = sum(each in hidden for each in self.held.get(subject.symbol, ()))
            subject.record(self.name, named or 1)
        for subject, each in self.subjects(obstacles):
            what = "a literal" if each.linkage == "private" else f"'{each.demangled_name}'"
            subject.fail(self.name, f"{what} stays readable, since {obstacles[each]}")

    def lock(self, b: IRBuilder, secrets: list[IRVariable], start: IRFunction) -> None:
        """Secrets that share a function share a flag, so that each function tests only one."""
        links: dict[IRGlobal, list[IRGlobal]] = {}
        edges = [
            (each, user)
            for each in closure(secrets, self.users)
            for user in self.users.get(each, ())
        ]
        edges += [(each, start) for each in secrets if self.needs_start_up(each)]
        for one, other in edges:
            links.setdefault(one, []).append(other)
            links.setdefault(other, []).append(one)
        groups: dict[IRGlobal, tuple[list[IRVariable], list[IRFunction]]] = {}
        leaders = closure(secrets, links)
        for each in secrets:
            groups.setdefault(leaders[each], ([], []))[0].append(each)
        for member, leader in leaders.items():
            if isinstance(member, IRFunction):
                groups[leader][1].append(member)
        # MSVC's name for a literal spells it out.
        for each in secrets:
            if each.name.startswith(MSVC_LITERAL):
                b.set_linkage(each, "private")
                b.set_name(each, f".str.{self.unit.random(each.name).getrandbits(64)}")
        cipher = Cipher(self.unit, b, self.name)
        for variables, functions in groups.values():
            cipher.lock(variables, functions)
        self.unit.adopt(cipher.decoder)


def hide_variables(unit: Unit, name: str, is_secret: Callable[[IRVariable, bytes], bool]) -> None:
    """Encrypts the variables that get the pass, and that `is_secret` accepts with their bytes."""
    vault = Vault(unit, name)
    chosen = [each for each in vault.wanted() if may_hold_secret(each, is_secret)]
    if not chosen:
        return
    with unit.module.edit() as b:
        start = add_helper(unit, b, f".ollvm.start.{name}", "void ()")
        b.ret()
        obstacles = {each: vault.obstacle(each, start) for each in chosen}
        secrets = [each for each in chosen if not obstacles[each]]
        vault.report(secrets, {each: why for each, why in obstacles.items() if why})
        is_early = any(map(vault.needs_start_up, secrets))
        if secrets:
            vault.lock(b, secrets, start)
        if is_early:
            run_at_start_up(unit, b, start, any(each in vault.exposed for each in secrets))
            unit.adopt(start)
        else:
            b.erase(start)
    if any(each in vault.exported for each in secrets):
        unit.exporters.append(start.name)


def is_foreign(symbol: IRGlobal) -> bool:
    """Whether it may be a variable that another file has encrypted."""
    if not isinstance(symbol, IRVariable):
        return not isinstance(symbol.operands[0], IRFunction)
    is_elsewhere = symbol.is_declaration or symbol.linkage in ("weak", "common")
    is_plain = symbol.is_thread_local or symbol.name in PLAIN or symbol.name.startswith(RESERVED)
    return is_elsewhere and not is_plain


def guard_readers(unit: Unit) -> None:
    """Functions that can reach another file's variables do not count on its constructor."""
    if not has_list(unit):
        return
    symbols = (*unit.module.variables, *unit.module.aliases)
    users = {each: [*filter(None, users_of(each))] for each in symbols}
    reaching = closure(filter(is_foreign, symbols), users)
    readers = [
        function
        for function in unit.functions
        if function in reaching
        or (function.name == "_start" and not function.has_attribute("naked"))
    ]
    if readers:
        with unit.module.edit() as b:
            run_list_first(unit, b, readers)
