"""Cases that add a new use of a symbol which LLVM may have specialised.

The edited IR is no reference for these, since it has lost what the new use needs. Each is small
enough for its output to be known, and has to print that or be refused.
"""

from tests.edits.campaign.cases import SEED, UNITS

SCALE = "x > 10 ? x / 10 : x * 2"


def scale(x):
    return x // 10 if x > 10 else x * 2


class Probe:
    def __init__(self, case, setting, chance):
        self.case, self.setting, self.chance = case, setting, chance
        self.unit, self.other_unit = chance.sample(UNITS, 2)
        self.is_static = chance.random() < 0.6
        self.home = self.unit if self.is_static or chance.random() < 0.5 else self.other_unit
        self.loop = "LOOP tick(); " * (setting.unit == "loop")
        self.number = chance.randrange(1000, 100000)

    def generate(self):
        probes = [self.new_call, self.new_argument, self.null_argument, self.log_unused_argument]
        probes += [
            self.write_variable,
            self.write_variable,
            self.read_variable,
            self.read_old_value,
        ]
        if self.setting.edits_whole_module:
            probes.append(self.call_clone)
            probes += [self.export_function] * (not self.setting.in_link)
        self.chance.choice(probes)()

    def define(self, declaration, definition):
        if not self.is_static:
            self.case.declare(f"extern {declaration};")
        self.case.add(self.home, f"{'static ' * self.is_static}{declaration}{definition}")

    def define_run(self, body):
        self.case.add(self.unit, f"void $run(unsigned seed) {{ {self.loop}{body} }}")

    def plan(self, kind, expected, host="run", **details):
        touches = self.setting.edits_whole_module and self.chance.random() < 0.3
        self.case.plan(kind, host, number=self.number, touches=touches, **details)
        self.case.expected = expected

    def define_scale(self, ending=""):
        """Defines a function that the program calls with small numbers only."""
        self.define("NOINLINE unsigned $leaf(unsigned x)", f" {{ return {SCALE}; }}")
        text, value = self.chance.choice((("1", 1), ("seed & 7", SEED & 7), ("seed % 4", SEED % 4)))
        self.define_run(f"show($leaf({text})); show($leaf(2)); {ending}")
        return [scale(value), scale(2)]

    def new_call(self):
        self.plan("new_call", [scale(self.number), *self.define_scale()])

    def call_clone(self):
        self.home = self.unit
        self.plan("call_clone", [scale(self.number), *self.define_scale()])

    def new_argument(self):
        self.plan("new_argument", [scale(self.number), *self.define_scale()[1:]])

    def export_function(self):
        self.is_static, self.home = True, self.unit
        self.case.declare("void $test(void);")
        self.case.add(self.other_unit, "__attribute__((weak)) unsigned $leaf(unsigned);")
        self.case.add(self.other_unit, f"void $test(void) {{ show($leaf({self.number})); }}")
        self.plan("export_function", [*self.define_scale("$test();"), scale(self.number)])

    def null_argument(self):
        self.define("NOINLINE void $leaf(unsigned *p)", " { tick(); show(p ? ++*p : 7); }")
        self.define_run("unsigned cell = seed; $leaf(&cell);")
        self.plan("null_argument", [7])

    def log_unused_argument(self):
        self.define("NOINLINE void $leaf(unsigned x, unsigned y)", f" {{ {self.loop}show(y); }}")
        self.define_run("$leaf(seed * 1001, seed);")
        self.plan("log_unused_argument", [SEED * 1001, SEED], host="leaf")

    def read_old_value(self):
        """The callee overwrites what the caller has just stored."""
        self.case.add(self.unit, "unsigned $cells[2];")
        self.define("NOINLINE void $leaf(unsigned *p, unsigned x)", f" {{ *p = x; {self.loop}}}")
        self.define_run("$cells[0] = 41; $leaf($cells, seed); $leaf($cells + 1, seed + 1);")
        self.plan("read_old_value", [41, 0], host="leaf")

    def define_variable(self, is_array):
        """Defines `state`, and sometimes a use that keeps it from being deleted."""
        self.define(
            f"unsigned $state{'[4]' * is_array}", " = {1, 2, 3, 4};" if is_array else " = 1;"
        )
        if self.chance.random() < 0.5:
            self.case.declare("int $is_state(void *);")
            self.case.add(self.home, "NOINLINE int $is_state(void *p) { return p == &$state; }")
            return "counter = $is_state(text); "
        return ""

    def write_variable(self):
        """The program never writes the variable, or only small numbers."""
        is_array = self.chance.random() < 0.5
        start = self.define_variable(is_array)
        cell = f"$state[seed - {SEED}]" if is_array else "$state"
        body = f" {{ unsigned x = {cell}; return {SCALE}; }}"
        self.define("NOINLINE unsigned $leaf(unsigned seed)", body)
        if self.chance.random() < 0.4:
            start += f"if (seed == 98) {cell} = 2; if (seed == 99) {cell} = 3; "
        self.define_run(f"{start}show($leaf(seed)); show({cell});")
        self.plan("write_variable", [scale(self.number), self.number])

    def read_variable(self):
        """The program never reads the variable."""
        start = self.define_variable(is_array=False)
        self.define("NOINLINE void $leaf(unsigned x)", " { $state = x * 3; }")
        self.define_run(f"{start}$state = seed; tick(); $leaf(seed);")
        self.plan("read_variable", [SEED * 3])
