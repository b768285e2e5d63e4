// Lets a program for bare metal, with picolibc, run as a Linux process under qemu-user.
// lint with: --target=thumbv7m-none-eabi -isystem /usr/lib/picolibc/arm-none-eabi/include
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __riscv
enum { EXIT = 93, WRITE = 64, CLONE = 220, WAITID = 95 };
#define REGISTER(n) "a" #n
#define NUMBER "a7"
#define TRAP "ecall"
__asm__(".globl _start; _start: .option push; .option norelax; la gp, __global_pointer$;"
        ".option pop; mv a0, sp; tail start");
#else
enum { EXIT = 1, WRITE = 4, CLONE = 120, WAITID = 280 };
#define REGISTER(n) "r" #n
// R7 may be the frame pointer.
#define NUMBER "r5"
#define TRAP "mov r12, r7; mov r7, r5; svc 0; mov r7, r12"
__asm__(".globl _start; .thumb_func; _start: mov r0, sp; bl start");
// Picolibc's linker script would define it.
__asm__(".globl __arm32_tls_tcb_offset; __arm32_tls_tcb_offset = 8");
#endif

static long call_linux(long number, long a, long b, long c, long d) {
  register long first __asm__(REGISTER(0)) = a, second __asm__(REGISTER(1)) = b;
  register long third __asm__(REGISTER(2)) = c, fourth __asm__(REGISTER(3)) = d;
  register long fifth __asm__(REGISTER(4)) = 0, which __asm__(NUMBER) = number;
  __asm__ volatile(TRAP
                   : "+r"(first)
                   : "r"(second), "r"(third), "r"(fourth), "r"(fifth), "r"(which)
                   : "memory");
  return first;
}

void _exit(int status) {
  for (;;)
    call_linux(EXIT, status, 0, 0, 0);
}

static int put(char byte, FILE *) {
  return call_linux(WRITE, STDOUT_FILENO, (long)&byte, 1, 0) == 1 ? 0 : EOF;
}

static FILE console = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE);
FILE *const stdin = &console, *const stdout = &console, *const stderr = &console;

pid_t fork(void) {
  enum { CHILD_SIGNAL = 17 };
  return call_linux(CLONE, CHILD_SIGNAL, 0, 0, 0);
}

pid_t wait(int *status) {
  enum { EXITED = 4, PID_WORD = 3, STATUS_WORD = 5 };
  int information[32];
  call_linux(WAITID, 0, 0, (long)information, EXITED);
  *status = information[STATUS_WORD];
  return information[PID_WORD];
}

// For `abort`, which the unwinder's routines refer to.
pid_t getpid(void) {
  return 0;
}

int kill(pid_t, int signal) {
  _exit(signal);
}

int main(int count, char **arguments);
void __libc_init_array(void);

[[gnu::used]] static void start(long *stack) {
  __libc_init_array();
  exit(main(stack[0], (char **)stack + 1));
}
