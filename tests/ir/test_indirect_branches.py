"""Edited code keeps its addresses across an indirect branch."""

FIELDS = """
    @last = global ptr null
    define void @set(ptr %given, i1 %which) {
      %record = call ptr asm "", "=r,0"(ptr %given)
      %high = getelementptr inbounds nuw i8, ptr %record, i64 2
      %target = select i1 %which, ptr blockaddress(@set, %both), ptr blockaddress(@set, %none)
      %hidden = call ptr asm "", "=r,0"(ptr %target)
      store volatile i8 1, ptr %high
      indirectbr ptr %hidden, [label %both, label %none]
    both:
      %low = getelementptr inbounds nuw i8, ptr %record, i64 1
      store i8 8, ptr %low
      store i8 0, ptr %high
      store volatile ptr %high, ptr @last
      ret void
    none:
      ret void
    }
"""
MAIN = """
    int printf(const char *, ...);
    void set(char *, _Bool);
    int main(void) {
      char record[] = {5, 5, 5};
      set(record, 1);
      printf("%d%d", record[1], record[2]);
    }
"""


def test_a_field_below_one_that_is_addressed_before_the_branch(work):
    methods = """
        def edit(self, frame, module):
            with module.edit() as b:
                b.add_variable("added", "i32")
    """
    plugin = work.plugin("ctx.module_pass(phases.IR_PASS_PRE_CODEGEN, fn=self.edit)", methods)
    unoptimised = ("-O2", "-w", "-Xclang", "-disable-llvm-passes")
    work.neverc(plugin, *unoptimised, "-c", work.write("set.ll", FIELDS))
    assert work.compile_and_run(MAIN, "set.o") == "80"
