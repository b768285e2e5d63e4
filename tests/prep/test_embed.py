"""#embed finds virtual files, as #include does."""

import re

SOURCE = """
    #include <stdio.h>
    const unsigned char data[] = {
    #embed "fixed.bin" suffix(,)
    #embed <computed.bin> limit(2) suffix(,)
    #embed "empty.bin" if_empty(7,)
    #embed "real.bin"
    };
    #if __has_embed("computed.bin") != __STDC_EMBED_FOUND__ || __has_embed("absent.bin")
    #error
    #elif __has_embed("empty.bin") != __STDC_EMBED_EMPTY__
    #error
    #endif
    int main(void) {
      for (unsigned i = 0; i < sizeof data; i++)
        printf("%d ", data[i]);
    }
"""


def test_virtual_files_come_before_real_ones(work):
    plugin = work.plugin(
        r"""
        ctx.virtual_file("fixed.bin", b"\xef\xbb\xbf\x00\r\n\xff")
        ctx.virtual_file("computed.bin", lambda frame: print("computed") or bytes([1, 2, 3]))
        ctx.virtual_file("empty.bin", "")
        """
    )
    work.write("fixed.bin", b"hidden")
    work.write("real.bin", b"\x09")
    work.write("a.c", SOURCE)
    assert work.neverc(plugin, "-std=c23", "-MD", "-MF", "a.d", "a.c").stdout == "computed\n"
    assert work.execute() == "239 187 191 0 13 10 255 1 2 7 9 "
    assert re.findall(r"\w+\.bin", work.read("a.d")) == ["real.bin"]


def test_an_observer_sees_the_name_as_written(work):
    plugin = work.plugin(
        """
        ctx.virtual_file("data", "x")
        ctx.observer(phases.PREP_EMBED, fn=lambda f: print(f.include.name, f.include.path))
        """
    )
    work.write("a.c", "#define NAME <data>\nchar data[] = {\n# embed NAME\n};\n")
    assert work.neverc(plugin, "-std=c23", "-c", "a.c").stdout == "data <virtual>/data\n"


def test_a_provider_that_fails_stops_the_unit(work):
    plugin = work.plugin('ctx.virtual_file("data", lambda frame: 1 / 0)')
    work.write("a.c", 'char data[] = {\n#embed "data"\n};\n')
    assert "ZeroDivisionError" in work.neverc_error(plugin, "-std=c23", "-c", "a.c")
    assert "a.o" not in work.files()
