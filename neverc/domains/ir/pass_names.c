#include "domains/ir/pass_names.h"

#include "engine/ir_pipeline.h"

#include <string.h>

// LLVM's other passes lower what the back end cannot take, change the program's meaning, print, or
// crash outside their own pipeline.
static const char OPTIMIZATIONS[] =
    " adce aggressive-instcombine alignment-from-assumptions argpromotion bdce"
    " called-value-propagation callsite-splitting chr constmerge constraint-elimination"
    " correlated-propagation dce deadargelim dfa-jump-threading div-rem-pairs"
    " drop-unnecessary-assumes dse early-cse elim-avail-extern float2int function-attrs globaldce"
    " globalopt gvn gvn-hoist gvn-sink hotcoldsplit indvars infer-alignment inferattrs inline"
    " instcombine instsimplify ipsccp jump-table-to-switch jump-threading libcalls-shrinkwrap licm"
    " loop-deletion loop-distribute loop-flatten loop-idiom loop-instsimplify loop-interchange"
    " loop-load-elim loop-rotate loop-simplifycfg loop-sink loop-unroll loop-unroll-and-jam"
    " loop-unroll-full loop-vectorize mem2reg memcpyopt mergefunc mldst-motion move-auto-init"
    " reassociate rel-lookup-table-converter rpo-function-attrs sccp simple-loop-unswitch"
    " simplifycfg sink slp-vectorizer speculative-execution sroa tailcallelim vector-combine ";

// These can be run too, but other passes rely on them where the compiler runs them.
static const char UTILITIES[] =
    " always-inline break-crit-edges default instnamer lcssa loop-simplify"
    " lower-constant-intrinsics lower-expect lower-switch mergereturn reg2mem scalarizer"
    " strip-dead-prototypes unreachableblockelim ";

static const char GROUPS[] = " module cgscc function loop loop-mssa ";

// The loop passes that keep memory SSA up to date.
static const char MEMORY_SSA_PASSES[] = " indvars licm loop-deletion loop-idiom loop-instsimplify"
                                        " loop-rotate loop-simplifycfg simple-loop-unswitch ";

enum { MAX_NESTING = 16 };

static bool is_among(const char *name, const char *words) {
  g_autofree char *word = g_strconcat(" ", name, " ", NULL);
  return !strchr(name, ' ') && strstr(words, word);
}

static NevercStatus unknown_word(const char *what, const char *name, const char *words) {
  g_autofree char *trimmed = g_strstrip(g_strdup(words));
  g_auto(GStrv) names = g_strsplit(trimmed, " ", -1);
  return unknown_name(what, name, (const char *const *)names, g_strv_length(names));
}

bool ir_is_optimization(const char *name) {
  return is_among(name, OPTIMIZATIONS);
}

NevercStatus ir_check_optimization(const char *name) {
  return ir_is_optimization(name) ? OK : unknown_word("optimisation pass", name, OPTIMIZATIONS);
}

NevercStatus ir_check_pass_name(const char *name) {
  g_autofree char *listing = engine_ir_pass_listing();
  g_autoptr(GString) words = g_string_new("");
  for (const char *line = strstr(listing, "\n  "); line; line = strstr(line + 1, "\n  "))
    g_string_append_len(words, line + 2, (gssize)strcspn(line + 2, "<\n"));
  g_string_append_c(words, ' ');
  return is_among(name, words->str) ? OK : unknown_word("pass", name, words->str);
}

static NevercStatus append_pass(GString *safe, const char *name, const char *parameters,
                                const char *group) {
  if (!is_among(name, UTILITIES))
    TRY(ir_check_optimization(name));
  bool has_memory_ssa = g_str_equal(group, "loop-mssa");
  bool needs_memory_ssa = g_str_equal(name, "licm") && !has_memory_ssa;
  if (has_memory_ssa ? !is_among(name, MEMORY_SSA_PASSES)
                     : needs_memory_ssa && g_str_equal(group, "loop"))
    return fail(NEVERC_STATUS_INVALID_ARGUMENT, "'%s' cannot run inside %s(...)", name, group);

  g_string_append_printf(safe, "%s%s", needs_memory_ssa ? "loop-mssa(" : "", name);
  // In a pipeline's text, instcombine by default aborts unless one round was enough.
  if (g_str_equal(name, "instcombine"))
    g_string_append_printf(safe, "<%s%sno-verify-fixpoint>", parameters, *parameters ? ";" : "");
  else if (*parameters)
    g_string_append_printf(safe, "<%s>", parameters);
  g_string_append(safe, needs_memory_ssa ? ")" : "");
  return OK;
}

static bool take(const char **text, char expected) {
  *text += strspn(*text, " \t\r\n");
  bool found = **text == expected;
  *text += found;
  return found;
}

static char *take_until(const char **text, const char *ends) {
  size_t length = strcspn(*text, ends);
  *text += length;
  return g_strstrip(g_strndup(*text - length, length));
}

static NevercStatus expected(const char *what, const char *rest) {
  return bad_argument("pipeline", what, *rest ? "'%.20s'" : "its end", rest);
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited.
static NevercStatus append_sequence(GString *safe, const char **text, const char *group,
                                    unsigned depth) {
  if (depth > MAX_NESTING)
    return bad_argument("pipeline", "a few levels of parentheses", "more than %d", MAX_NESTING);
  while (true) {
    g_autofree char *name = take_until(text, "<>(),");
    if (is_among(name, GROUPS) && take(text, '(')) {
      g_string_append_printf(safe, "%s(", name);
      TRY(append_sequence(safe, text, name, depth + 1));
      if (!take(text, ')'))
        return expected("')'", *text);
      g_string_append_c(safe, ')');
    } else {
      bool has_parameters = take(text, '<');
      g_autofree char *parameters = has_parameters ? take_until(text, "<>(),") : g_strdup("");
      if (has_parameters && !take(text, '>'))
        return expected("'>'", *text);
      TRY(*name ? append_pass(safe, name, parameters, group) : expected("a pass", *text));
    }
    if (!take(text, ','))
      return OK;
    g_string_append_c(safe, ',');
  }
}

NevercStatus ir_check_pipeline(const char *text, GString *safe) {
  TRY(append_sequence(safe, &text, "", 0));
  return *text ? expected("','", text) : OK;
}
