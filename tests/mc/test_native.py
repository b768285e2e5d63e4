"""A C plugin on the emission and object tables, for several files at once."""

PLUGIN = r"""
    #include <neverc/mc/assembly.h>
    #include <neverc/mc/provider.h>
    #include <neverc/object/core.h>
    #include <neverc/object/phase.h>
    #include <neverc/plugin.h>
    #include <string.h>

    static const NevercMCAPI *mc;
    static const NevercMCProviderAPI *encoders;
    static const NevercAssemblyProviderAPI *assembly;
    static const NevercObjectAPI *objects;
    static const NevercObjectPhaseAPI *passes;

    static NevercStatus encode(void *data, NevercFrame frame, NevercMCInstruction old,
                               NevercBytes *bytes) {
      NevercVariantList operands;
      NevercName opcode;
      NEVERC_TRY(mc->GetOperands(old, &operands));
      if (operands.Items[1].Kind != NEVERC_VARIANT_INTEGER ||
          operands.Items[1].Integer.Words[0] != 41)
        return NEVERC_STATUS_OK;
      NevercVariant changed[3];
      uint64_t answer = 42;
      memcpy(changed, operands.Items, operands.Count * sizeof *changed);
      changed[1].Integer = (NevercInteger){&answer, 1};
      NevercMCInstruction made;
      NEVERC_TRY(mc->GetOpcode(old, &opcode));
      NEVERC_TRY(mc->Build(frame, opcode, (NevercVariantList){changed, operands.Count}, &made));
      return mc->Encode(made, bytes);
    }

    static NevercStatus expand(void *data, NevercFrame frame, const char *arguments,
                               const char **text) {
      *text = ".data\nword: .asciz \"expanded\"\n.text";
      return NEVERC_STATUS_OK;
    }

    static NevercStatus stamp(void *data, NevercFrame frame, NevercObjectFile file) {
      NevercObjectBuilder builder;
      NevercObjectSection section;
      NEVERC_TRY(objects->Edit(file, &builder));
      NEVERC_TRY(objects->AddSection(builder, ".stamp", (NevercBytes){(const uint8_t *)"ab", 2}, 0,
                                     NULL, 1, 0, &section));
      return objects->Commit(builder);
    }

    static NevercStatus enrol(void *data, NevercContext context) {
      const char *opcodes[] = {"MOV32ri", "MOVZWi"};
      NevercEncoderDescriptor encoder = {sizeof encoder, {opcodes, 2}, encode};
      NevercDirectiveDescriptor directive = {sizeof directive, ".define_word", expand};
      NevercObjectPassDescriptor pass = {sizeof pass, stamp};
      NEVERC_TRY(encoders->RegisterEncoder(context, &encoder));
      NEVERC_TRY(assembly->RegisterDirective(context, &directive));
      return passes->RegisterPass(context, &pass);
    }

    const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *core) {
      static const NevercPluginDescriptor plugin = {
          NEVERC_PLUGIN_HEADER, "test.native", "Native", "1.0.0", NEVERC_CONCURRENCY_THREAD_SAFE,
          .Register = enrol};
      bool missing = NEVERC_QUERY(core, MC, &mc) || NEVERC_QUERY(core, MC_PROVIDER, &encoders) ||
                     NEVERC_QUERY(core, ASSEMBLY_PROVIDER, &assembly) ||
                     NEVERC_QUERY(core, OBJECT, &objects) ||
                     NEVERC_QUERY(core, OBJECT_PHASE, &passes);
      return missing ? NULL : &plugin;
    }
"""

MAIN = """
    #include <stdio.h>
    __asm__(".define_word");
    extern char word[];
    int a(void), b(void), c(void);
    int main(void) { printf("%d %s", a() + b() + c(), word); }
"""


def test_encoder_directive_and_object_pass(work, target):
    others = [work.write(f"{name}.c", f"int {name}(void) {{ return 41; }}") for name in "abc"]
    assert work.compile_and_run(MAIN, *others, target, work.c_plugin(PLUGIN)) == "126 expanded"
    assert "abababab" in work.run("readelf", "-p", ".stamp", "a.out").stdout
