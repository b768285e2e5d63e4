"""Seeded random structs and unions, with the layouts that tools get wrong."""

import random
from dataclasses import dataclass

PRELUDE = """
#include <stddef.h>
typedef int wide_int __attribute__((aligned(8)));
typedef long narrow_long __attribute__((aligned(2)));
enum small { SMALL = 3 };
enum negative { NEGATIVE = -3 };
enum __attribute__((packed)) tiny { TINY = 3 };
"""
# Each with its bits, and whether it is signed.
INTEGERS = {
    "_Bool": (1, False),
    "signed char": (8, True),
    "unsigned char": (8, False),
    "short": (16, True),
    "unsigned short": (16, False),
    "int": (32, True),
    "unsigned": (32, False),
    "long long": (64, True),
    "unsigned long long": (64, False),
    "enum small": (32, False),
    "enum negative": (32, True),
    "enum tiny": (8, False),
}
RARE_INTEGERS = {
    "wide_int": (32, True),
    "narrow_long": (32, True),
    "__int128": (128, True),
    "unsigned __int128": (128, False),
    "_Atomic int": (32, True),
}
REALS = ["float", "float", "double", "double", "long double"]
OPAQUE = ["_Complex float", "_Float16", "float __attribute__((vector_size(16)))", "void *"]
MOST_NESTED_VALUES = 6


@dataclass
class Record:
    """`values` has a value for each path, such as ".f1[0].f2", that can hold one at once."""

    type: str
    members: list[str]
    names: list[str]
    values: dict[str, float]
    attributes: str
    pack: int | None

    def definition(self, type=None, members=None):
        tag, name = (type or self.type).split()
        text = f"{tag} {self.attributes} {name} {{ {' '.join(members or self.members)} }};\n"
        return f"#pragma pack(push, {self.pack})\n{text}#pragma pack(pop)\n" if self.pack else text


class Generator:
    def __init__(self, seed, *, kinds):
        self.random, self.kinds = random.Random(seed), kinds
        self.records, self.nestable, self.field_count = [], [], 0

    def chance(self, probability):
        return self.random.random() < probability

    def integer(self, bits, signed):
        return self.random.getrandbits(bits) - (signed << bits - 1)

    def alignment(self):
        return f"__attribute__((aligned({self.random.choice([1, 2, 4, 8, 8, 16, 32, 64])})))"

    def field_attribute(self):
        return self.random.choices(["", "__attribute__((packed))", self.alignment()], [20, 1, 1])[0]

    def element(self, kind):
        """A type, and values for the paths inside it."""
        if kind == "real":
            return self.random.choice(REALS), {"": self.integer(12, True) / 4}
        if kind == "opaque":
            return f"__typeof__({self.random.choice(OPAQUE)})", {}
        if kind == "record" and self.nestable:
            record = self.random.choice(self.nestable)
            return record.type, record.values
        table = RARE_INTEGERS if kind == "rare" else INTEGERS
        type = self.random.choice(list(table))
        return type, {"": self.integer(*table[type])}

    def member(self):
        """Its text, its name if `offsetof` takes it, and its values."""
        self.field_count += 1
        name, kind = f"f{self.field_count}", self.random.choice(self.kinds)
        if kind == "anonymous":
            tag = self.random.choice(["struct", "union"])
            texts, names, values = self.members(tag, 2)
            return f"{tag} {{ {' '.join(texts)} }};", names, values
        if kind == "bits":
            type, (bits, signed) = self.random.choice(list(INTEGERS.items()))
            width = self.random.randint(1, bits)
            if self.chance(0.15):
                return f"{type} : {self.random.choice([0, width])};", [], {}
            text = f"{type} {name} : {width} {self.field_attribute()};"
            return text, [], {f".{name}": self.integer(width, signed)}
        type, inner = self.element(kind)
        lengths = []
        if kind != "rare" and self.chance(0.2):
            lengths = [self.random.randint(1, 3) for _ in range(self.random.choice([1, 1, 2]))]
        bounds, last = ("".join(f"[{each - less}]" for each in lengths) for less in (0, 1))
        values = {f".{name}{last}{path}": value for path, value in inner.items()}
        text = f"{type} {name}{bounds} {self.field_attribute()};"
        return text, [] if kind == "opaque" else [name], values

    def members(self, tag, most):
        members = [self.member() for _ in range(self.random.randint(1, most))]
        live = [self.random.choice(members)] if tag == "union" else members
        return (
            [text for text, _, _ in members],
            [name for _, names, _ in members for name in names],
            {path: value for _, _, values in live for path, value in values.items()},
        )

    def record(self, tag):
        texts, names, values = self.members(tag, self.random.choice([2, 3, 8]))
        attributes = ["__attribute__((packed))"] * self.chance(0.15)
        attributes += [self.alignment()] * self.chance(0.1)
        pack = self.random.choice([1, 2, 4, 8]) if self.chance(0.15) else None
        type = f"{tag} r{len(self.records)}"
        record = Record(type, texts, names, values, " ".join(attributes), pack)
        if tag == "struct" and names and self.chance(0.05):
            record.members.append(f"{self.random.choice(list(INTEGERS))} rest[];")
            record.names.append("rest")
        elif len(values) <= MOST_NESTED_VALUES and len(texts) <= 3:
            self.nestable.append(record)
        self.records.append(record)


def random_records(seed, count, *, kinds, unions=0.15):
    generator = Generator(seed, kinds=kinds)
    for _ in range(count):
        generator.record("union" if generator.chance(unions) else "struct")
    return generator.records


def header(records):
    return PRELUDE + "".join(record.definition() for record in records)
