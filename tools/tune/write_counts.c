// Linked into the compiler that trains LLVM's files. The profile is written when a program exits,
// which the compiler's quick exit skips.

// NOLINTBEGIN(bugprone-reserved-identifier): the linker and the run-time library fix these names.
int __llvm_profile_write_file(void);
[[noreturn]] void __real__exit(int status);

void __wrap__exit(int status) {
  __llvm_profile_write_file();
  __real__exit(status);
}
// NOLINTEND(bugprone-reserved-identifier)
