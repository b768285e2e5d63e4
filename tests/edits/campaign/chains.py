"""Cases in which `run` calls `middle`, which calls `leaf`, with random edits along the way.

The optimiser may have dropped a mask or a store that only the old code made needless. So that the
edited IR is defined all the same, no value decides an index, a shift, a divisor or a trip count,
and a buffer that the callee overwrites is not on the stack once dead stores may have gone.
"""

from tests.edits.campaign.cases import UNITS

CONST, PURE, IMPURE = range(3)
PROMISES = {CONST: ("", "CONST ", "CONST ", "PURE "), PURE: ("", "PURE "), IMPURE: ("",)}
TYPES = ("unsigned",) * 5 + ("signed char", "unsigned char", "short", "_Bool")

SCALAR_LEAVES = (
    (CONST, "return x;"),
    (CONST, "return x & 7;"),
    (CONST, "return x % 13u;"),
    (CONST, "return x * 16u;"),
    (CONST, "return x > 10 ? x / 10u : x * 2u;"),
    (CONST, "return (x + 16u) * 3u;"),
    (PURE, "return ($state + x) & 15;"),
    (PURE, "return $state > 9 ? x : x + 1u;"),
    (PURE, "return strlen(text) + x;"),
    (IMPURE, "$state = x; return x;"),
    (IMPURE, "$state = x & 1 ? 2 : 4; return 1;"),
    (IMPURE, "$state += x; return $state & 3;"),
    (IMPURE, "*(vector *)$wide += *(vector *)$wide + (unsigned)x; return $wide[1];"),
    (IMPURE, "*(vector *)$wide ^= (unsigned)x; return $wide[2] & 7;"),
    (IMPURE, "show(x + 32u); return x;"),
)
READING_LEAVES = (
    (PURE, "return p[0] + x;"),
    (PURE, "return (p[0] ^ p[1] ^ p[2] ^ p[3] ^ x) & 7;"),
    (IMPURE, "show(p[1] + p[3]); return x;"),
    (IMPURE, "p[0] = p[0] * 3 + x; return x & 7;"),
)
OVERWRITING_LEAVES = (
    (IMPURE, "p[0] = x; return x;"),
    (IMPURE, "p[0] = p[1] = p[2] = p[3] = x; return 0;"),
)
MIDDLES = (
    (CONST, "return {call};"),
    (CONST, "return {call};"),
    (CONST, "return {call} + 16u;"),
    (CONST, "return ({call} + 1u) / 2u;"),
    (PURE, "unsigned before = counter, r = {call}; return r + (counter - before) * 64;"),
    (IMPURE, "tick(); return {call};"),
)
USES = (
    "show({call});",
    "show({call} + 16u);",
    "show((int){call});",
    "show({call} * 8ul + 3);",
    "show({call} < 20u ? 1 : 2);",
    "show((unsigned char)({call} + 64u));",
    "{{ unsigned first = {call}; show(first + {call}); }}",
    "{call};",
)
ARGUMENTS = ("seed", "seed", "seed & 7", "seed % 3", "3", "1")


class Chain:
    def __init__(self, case, setting, chance):
        self.case, self.setting, self.chance = case, setting, chance
        self.has_buffer = chance.random() < 0.45
        self.overwrites = self.has_buffer and chance.random() < 0.35
        self.type = "unsigned" if self.has_buffer else chance.choice(TYPES)
        self.parameters = "unsigned *p, unsigned x" if self.has_buffer else f"{self.type} x"
        self.functions = ("run", "middle", "leaf") if chance.random() < 0.5 else ("run", "leaf")
        self.units = {}
        unit = chance.choice(UNITS)
        for function in self.functions:
            unit = self.units[function] = unit if chance.random() < 0.55 else chance.choice(UNITS)
        # The variables that each function names, and the names by which each is called.
        self.variables = {function: [] for function in self.functions}
        self.routes = {}

    def generate(self):
        self.define_variables()
        effect = self.define_leaf()
        if "middle" in self.functions:
            own, body = self.chance.choice(MIDDLES)
            if self.routes["leaf"] == "pointer":
                own = max(own, PURE)
            self.define("middle", max(own, effect), body.format(call=self.call("leaf", "p", "x")))
        self.define_run()
        self.plan_edits()

    def define_variables(self):
        chance, home = self.chance, self.units["leaf"]
        self.shares_state = home == self.units["run"] or chance.random() < 0.5
        is_static = not self.shares_state or (home == self.units["run"] and chance.random() < 0.6)
        if not is_static:
            self.case.declare("extern unsigned $state;")
        self.case.add(home, f"{'static ' * is_static}unsigned $state = {chance.randrange(5)};")

    def define_leaf(self):
        leaves = OVERWRITING_LEAVES if self.overwrites else READING_LEAVES
        effect, body = self.chance.choice(leaves if self.has_buffer else SCALAR_LEAVES)
        self.calls_strlen = "strlen" in body
        self.variables["leaf"] = [word for word in ("state", "wide") if f"${word}" in body]
        if "$wide" in body:
            self.define_array(self.units["leaf"], "wide", "_Alignas(64) ")
        self.define("leaf", effect, body)
        return effect

    def define_array(self, unit, word, alignment):
        linkage = self.chance.choice(("", "static "))
        values = ", ".join(str(self.chance.randrange(1, 1000)) for _ in range(4))
        self.case.add(unit, f"{linkage}{alignment}unsigned ${word}[4] = {{{values}}};")

    def has_loop(self):
        return self.setting.unit == "loop" or self.chance.random() < 0.05

    def define(self, function, effect, body):
        chance, case, unit = self.chance, self.case, self.units[function]
        caller = self.functions[self.functions.index(function) - 1]
        route = self.routes[function] = chance.choice((function,) * 6 + ("alias", "pointer"))
        is_static = (route != function or self.units[caller] == unit) and chance.random() < 0.55
        # ThinLTO imports an alias as a copy under another name, which a plugin cannot match.
        inlining = "NOINLINE " if route == "alias" or chance.random() < 0.75 else ""
        promise = chance.choice(PROMISES[effect])

        def prototype(name):
            return f"{self.type} {name}({self.parameters})"

        if not is_static:
            case.declare(f"{promise}{prototype(f'${function}')};")
        loop = "LOOP x = x * 5u + i; " if self.has_loop() else ""
        head = f"{'static ' * is_static}{inlining}{promise}{prototype(f'${function}')}"
        case.add(unit, f"{head} {{ {loop}{body} }}")
        if route == "alias":
            alias = prototype(f"${function}_alias")
            case.declare(f"{promise}{alias};")
            case.add(unit, f'{alias} __attribute__((alias("${function}")));')
        elif route == "pointer":
            pointer = prototype(f"(*${function}_pointer)")
            case.declare(f"extern {pointer};")
            case.add(unit, f"{pointer} = ${function};")

    def call(self, function, buffer, argument):
        route = self.routes[function]
        name = function if route == function else f"{function}_{route}"
        return f"${name}({f'{buffer}, ' * self.has_buffer}{argument})"

    def define_run(self):
        chance = self.chance
        steps = ["LOOP tick();"] * self.has_loop() + ["counter += 100;"]
        buffer = "buffer"
        if self.has_buffer:
            if chance.random() < 0.6 and (self.setting.is_early or not self.overwrites):
                steps.append("unsigned buffer[4] = {seed, seed + 1, 7, seed * 3};")
            else:
                buffer = "$buffer"
                self.define_array(self.units["run"], "buffer", chance.choice(("", "_Alignas(32) ")))
                self.variables["run"].append("buffer")
                steps.append("$buffer[0] = 41;")
        for _ in range(chance.choice((1, 1, 2))):
            call = self.call(self.functions[1], buffer, chance.choice(ARGUMENTS))
            steps.append(chance.choice(USES).format(call=call))
        steps.append("unsigned count = counter;")
        if self.shares_state:
            self.variables["run"].append("state")
            steps.append("count += $state * 256;")
        if self.has_buffer:
            total = " + ".join(f"{buffer}[{i}] * {1009**i}ul" for i in range(4))
            steps.append(f"write_remembered(); show({total});")
        steps.append("show(count);")
        self.case.add(self.units["run"], f"void $run(unsigned seed) {{ {' '.join(steps)} }}")

    def kinds_for(self, host):
        kinds = ["count"] + ["swap_variable"] * 2 * bool(self.variables[host])
        kinds += ["swap_variable"] * 4 * ("wide" in self.variables[host])
        if host != "run":
            kinds += ["read_parameter"] * 4 * self.overwrites
            kinds += ["count", "log_argument", "replace_result", "replace_result"]
            kinds += ["write_parameter", "read_parameter", "leak_parameter"] * self.has_buffer
        if host != "leaf":
            kinds += ["redirect_call", "redirect_call", "change_argument", "replace_call_result"]
            kinds += ["new_buffer"] * 3 * self.has_buffer
        elif self.calls_strlen:
            kinds += ["redirect_call"] * 4
        return kinds

    def plan_edits(self):
        """The optimiser must not run between a case's edits, so they may have to share a host."""
        chance = self.chance
        host = chance.choice(self.functions)
        for _ in range(chance.choice((1, 2, 2, 3))):
            if self.setting.unit == "module":
                host = chance.choice(self.functions)
            kind = chance.choice(self.kinds_for(host))
            planned = {edit["kind"] for edit in self.case.edits}
            # A leaked address must not outlive a new buffer.
            if {"new_buffer", "leak_parameter"} <= planned | {kind}:
                continue
            self.case.plan(kind, host, **self.details(kind, host))

    def details(self, kind, host):
        chance, setting = self.chance, self.setting
        details = {"number": chance.getrandbits(32) | 0x80000081, "word": chance.randrange(4)}
        if kind == "swap_variable":
            details["variable"] = chance.choice(self.variables[host])
        elif kind == "count" and "state" in self.variables[host] and chance.random() < 0.5:
            details["variable"] = "state"
        if kind in ("swap_variable", "redirect_call"):
            details["everywhere"] = setting.edits_whole_module and chance.random() < 0.7
            details["wraps"] = chance.random() < 0.4
        if kind == "write_parameter":
            details["at_exit"] = chance.random() < 0.6
        return details
