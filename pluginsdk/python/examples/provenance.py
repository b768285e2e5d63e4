"""Records in each object what it was built from, in a section that survives the link.

    neverc -fplugin=provenance.py --provenance-label=release-7 main.c util.c -o app
    readelf -p .provenance app

Each record is one line of JSON. It holds no time or host name, so builds stay reproducible.
"""

import hashlib
import json

from neverc_plugin import Context, Frame, ObjectFile, Plugin

SECTION = ".provenance"


@Plugin(id="org.neverc.provenance", name="Provenance", version="1.0.0", concurrency="thread_safe")
class Provenance:
    def register(self, ctx: Context) -> None:
        ctx.option(
            "--provenance-label=",
            kind="joined",
            value_type="string",
            multiplicity="last_wins",
            metavar="TEXT",
            help="Add TEXT to each record",
        )
        ctx.object_pass(fn=self.stamp)

    def stamp(self, frame: Frame, obj: ObjectFile) -> None:
        loaded = b"".join(section.data for section in obj.sections if "alloc" in section.flags)
        record = {
            "source": frame.task_name,
            "target": frame.target_triple,
            "label": frame.option_value("--provenance-label="),
            "sha256": hashlib.sha256(loaded).hexdigest(),
        }
        data = json.dumps(record).encode() + b"\0"
        with obj.edit() as b:
            if existing := obj.section(SECTION):
                b.append(existing, data)
            else:
                b.add_section(SECTION, data, flags=("merge", "strings"), entry_size=1)
