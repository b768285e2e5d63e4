// Keeps duktape busy with calls, strings, objects, regular expressions and JSON.
#include "duktape.h"

static const char SCRIPT[] = "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }"
                             "for (var round = 0; round < rounds; round++) {"
                             "  var list = [];"
                             "  for (var i = 0; i < 6000; i++)"
                             "    list.push({key: 'k' + (i * 7919) % 2003, value: Math.sqrt(i)});"
                             "  JSON.parse(JSON.stringify(list).replace(/k(\\d+)/g, '$1'));"
                             "  fib(21);"
                             "}";

int main(int argc, char **argv) {
  duk_context *context = duk_create_heap_default();
  duk_push_string(context, argv[argc - 1]);
  duk_put_global_string(context, "rounds");
  return duk_peval_string(context, SCRIPT);
}
