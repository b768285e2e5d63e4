"""Random edits are refused or give valid code. They never crash the compiler."""

from pathlib import Path

import pytest

SOURCE = Path(__file__).parent / "inputs/constructs.c"

PLUGIN = """
import os, random
from neverc_plugin import Plugin, phases

EXPRESSIONS = ["$0", "$0 + $1", "($0, $1)", "*&$0", "$0 = $1", "({ $0; $1; })", "sizeof $0", "1",
               "$0 ? $1 : $1", "(typeof($0)){$1}", "$0[$1]", "($0) $1", "$0($1)"]
STATEMENTS = ["$0;", "if ($0) $1;", "while (1) { $0; break; }", "__auto_type v = $0; $1;", "break;",
              "int a[$0];", "switch (1) { case 1: $0; }", "return $0;", "l: $0; goto l;", "",
              "static int s = $0;", "typeof($0) t;"]

@Plugin(id="test.random", name="random", version="1.0.0")
class Random:
    def register(self, ctx):
        ctx.editor(phases.SEMA_FUNCTION_BODY, fn=self.edit)

    def edit(self, frame):
        chance, function = random.Random(os.environ["SEED"]), frame.node
        known, kept = list(function.walk()), 0
        for _ in range(120):
            old = chance.choice(function.walk())
            pool = chance.choice([known, old.walk(), old.walk()])
            operands = chance.choice(pool), chance.choice(pool)
            try:
                with function.edit() as b:
                    build, texts = chance.choice(
                        [(b.expression, EXPRESSIONS), (b.statements, STATEMENTS)])
                    new = chance.choice([build(chance.choice(texts), *operands), operands[0]])
                    if chance.random() < 0.3:
                        new = b.clone(new)
                    if old.kind == "VarDecl":
                        b.set_initializer(old, chance.choice(["$0", "{$0}", "{}"]), new)
                        continue
                    known += new.walk()[:3]
                    chance.choice([b.replace, b.replace, b.insert_before, b.insert_after])(old, new)
                    if chance.random() < 0.2:
                        raise RuntimeError
                kept += 1
            except RuntimeError:
                pass
        print(kept, len(function.code), len(function.cfg.blocks))
"""


def attempt(work, seed):
    flags = ("-std=gnu23", "-w", "-g", "-fverify-intermediate-code", "-c", SOURCE)
    result = work.neverc(work.python_plugin(PLUGIN), *flags, env={"SEED": seed}, status=None)
    refused = result.returncode == 1 and "the edited function is invalid: " in result.stderr
    assert result.returncode == 0 or refused, f"seed {seed}: {result.stderr}"
    return result.returncode == 0


@pytest.mark.parametrize("count", [12, pytest.param(1500, marks=pytest.mark.campaign)])
def test_random_edits(work, count):
    assert sum(attempt(work, seed) for seed in range(count)) > count // 4
