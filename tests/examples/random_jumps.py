"""Random functions full of blocks, loops, switches, jumps and `defer`."""

PRELUDE = """
#include <stdio.h>
static unsigned state, fuel;
static unsigned pick(unsigned n) { state = state * 1103515245u + 12345u; return (state >> 16) % n; }
static int say(int n) { printf("%d ", n); return n; }
static void release(int *p) { say(*p); }
"""


class Function:
    """With `wild`, a `goto` may name any label, so that some functions are wrong."""

    def __init__(self, chance, name, wild=False):
        self.chance, self.wild, self.count, self.all_labels = chance, wild, 0, []
        body = self.block(3, labels=[], exits=["return v;", "return ++v;"])
        while "ANYWHERE" in body:
            jump = f"goto {chance.choice(self.all_labels)}" if self.all_labels else ""
            body = body.replace("ANYWHERE", jump, 1)
        self.text = f"int {name}(void) {{ int v = 1; {body} return v; }}\n"

    def fresh(self):
        self.count += 1
        return self.count

    def block(self, depth, labels, exits, last=""):
        """Jumps go back to an earlier label, or on to one that has no new scope ahead of it."""
        parts, labels = [], list(labels)
        for _ in range(self.chance.randint(1, 4)):
            label = f"l{self.fresh()}"
            self.all_labels.append(label)
            form = self.chance.randrange(5)
            if form < 2:
                parts.append(f"defer {self.statement(depth - 1, [], [])}")
            elif form == 2:
                inner = self.statement(depth, [*labels, label], exits)
                parts.append(f"{inner} say({self.fresh()}); {label}:;")
                labels.append(label)
            else:
                parts.append(self.statement(depth, labels, exits))
            if form != 2:
                self.all_labels.remove(label)
        return f"{{\n{chr(10).join(parts)} {last}\n}}"

    def statement(self, depth, labels, exits):
        n = self.fresh()
        jumps = [*exits, *(f"if (fuel && fuel--) goto {label};" for label in labels)]
        if self.wild and self.chance.random() < 0.1:
            jumps = ["if (fuel && fuel--) ANYWHERE;"]
        if depth <= 0 or self.chance.random() < 0.25:
            if jumps and self.chance.random() < 0.7:
                return f"if (!pick(3)) {{ {self.chance.choice(jumps)} }}"
            return f"say(v = v * 3 % 101 + {n});"

        def inner(*more, last=""):
            return self.block(depth - 1, labels, [*exits, *more], last)

        loop = ("break;", "continue;")
        return self.chance.choice(
            [
                inner,
                lambda: f"if (pick(2)) {inner()} else {inner()}",
                lambda: f"for (int i = 0; i < 2; say(i++)) {inner(*loop)}",
                lambda: f"do {inner(*loop)} while (!pick(3));",
                lambda: f"switch (pick(3)) {{ case 0: {inner('break;')} default: {inner()} }}",
                lambda: f"{{ int a[pick(4) + 1]; a[0] = v; {inner()} say(sizeof a + a[0]); }}",
                lambda: f"{{ [[gnu::cleanup(release)]] int c = {n}; {inner()} }}",
                lambda: f"{{ static int s = {n}; int v = s++; say(v); {inner()} }}",
                lambda: f"say(({inner(last='v + 1;')}));",
            ]
        )()


def program(chance, functions):
    names = [f"f{index}" for index in range(functions)]
    calls = "".join(f'fuel = 5; printf("= %d\\n", {name}());' for name in names)
    texts = "".join(Function(chance, name).text for name in names)
    return f"{PRELUDE}{texts}int main(void) {{ for (int i = 0; i < 8; i++) {{ {calls} }} }}\n"
