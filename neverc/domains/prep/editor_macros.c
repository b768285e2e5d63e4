// A name's macro picks one of the macros that were learnt from its uses. If it can, it goes by the
// number of arguments, which suits uses that are yet to be written. Otherwise it counts the uses,
// which unlike their lines stays right while other code is edited.
#include "domains/prep/editor_macros.h"

#include "domains/prep/counted_uses.h"
#include "domains/prep/macro_template.h"
#include "domains/prep/macros.h"
#include "domains/prep/parser_extensions.h"
#include "domains/source/unit.h"

typedef struct extension {
  const char *name;
  phase_id phase;
  // As in a #define.
  const char *parameters;
  GPtrArray *samples;
  bool is_counted;
} extension;

void editor_macros_print_helpers(GString *out) {
  g_string_append(out,
                  "#define __neverc_string(...) #__VA_ARGS__\n"
                  "#define __neverc_second_of(first, second, ...) second\n"
                  "#define __neverc_second(...) __neverc_second_of(__VA_ARGS__)\n"
                  "#define __neverc_pick_of(name, key) __neverc_second(name##key, name##other, )\n"
                  "#define __neverc_pick(name, key) __neverc_pick_of(name, key)\n"
                  "#define __neverc_quiet(name, pragma) \\\n"
                  "  _Pragma(\"clang diagnostic push\") _Pragma(#pragma) name "
                  "_Pragma(\"clang diagnostic pop\")\n"
                  "#define __neverc_count_of(");
  for (int i = 1; i <= MAX_TEMPLATE_PARAMETERS; i++)
    g_string_append_printf(out, "_%d, ", i);
  g_string_append(out, "count, ...) count\n"
                       "#define __neverc_count(...) __neverc_count_of(__VA_ARGS__");
  for (int i = MAX_TEMPLATE_PARAMETERS; i >= 0; i--)
    g_string_append_printf(out, ", %d", i);
  g_string_append(out, ")\nextern char __neverc_unknown;\n");
}

void editor_macros_print_quiet(GString *out, const char *name, const char *parameters,
                               const char *group) {
  g_string_append_printf(out, "#define %s%s __neverc_quiet(%s, clang diagnostic ignored \"%s\")\n",
                         name, parameters, name, group);
}

void editor_macros_print_ignored(GString *out, const char *group) {
  g_string_append_printf(out, "#pragma clang diagnostic ignored \"%s\"\n", group);
}

static macro_template *learn(const extension *self, void *const *samples, size_t count) {
  return macro_template_learn((sample *const *)samples, count,
                              self->phase == PHASE_SYNTAX_EXTENSION_DECLARATION);
}

static void print_choice(const extension *self, unsigned key, GString *out) {
  g_string_append_printf(out, "#define __neverc_%s_%u , __neverc_%s_%u_\n#define __neverc_%s_%u_",
                         self->name, key, self->name, key, self->name, key);
}

static const char *guess_by_role(phase_id phase) {
  switch (phase) {
  // It may be a head or a whole statement.
  case PHASE_SYNTAX_EXTENSION_STATEMENT:
    return "_Pragma(\"clang diagnostic ignored \\\"-Wempty-body\\\"\") if (__neverc_unknown)";
  case PHASE_SYNTAX_EXTENSION_EXPRESSION: return "((int)__neverc_unknown)";
  case PHASE_SYNTAX_EXTENSION_TYPE_NAME: return "int";
  case PHASE_PREP_MACRO: return "__LINE__";
  default: return "";
  }
}

static bool is_integer(const GPtrArray *text) {
  const char *token = text->len == 1 ? text->pdata[0] : "";
  return g_ascii_isdigit(*token) && !strchr(token, '.');
}

// For a use that the compile has not seen.
static void print_guess(const extension *self, GString *out) {
  const sample *first = self->samples->len ? self->samples->pdata[0] : NULL;
  g_autoptr(macro_template) model =
      first && first->use->text ? learn(self, self->samples->pdata, 1) : NULL;
  g_string_append_printf(out, "#define __neverc_%s_other", self->name);
  // The line keeps `case` labels apart.
  if (model && is_integer(first->text))
    g_string_append_printf(out, "(...) (%s + __LINE__)", (const char *)first->text->pdata[0]);
  else if (model && model->arity == 0 && self->phase != PHASE_SYNTAX_EXTENSION_DECLARATION)
    macro_template_print(model, out);
  else
    g_string_append_printf(out, "(...) %s", guess_by_role(self->phase));
  g_string_append_c(out, '\n');
}

// `key` is what picks the macro, or null if there is only one.
static void print_entry(const extension *self, const char *key, GString *out) {
  g_autoptr(GString) arguments = g_string_new(*self->parameters ? self->parameters : "()");
  g_string_replace(arguments, "...", "__VA_ARGS__", 1);
  g_string_append_printf(out, "#undef %s\n#define %s%s ", self->name, self->name, self->parameters);
  if (key)
    g_string_append_printf(out, "__neverc_pick(__neverc_%s_, %s)", self->name, key);
  else
    g_string_append_printf(out, "__neverc_%s_other", self->name);
  g_string_append_printf(out, "%s\n", arguments->str);
}

// A text that ignores its arguments may well depend on them in another way.
static bool is_general(const macro_template *model, const sample *first) {
  return model && (model->uses_arguments || first->whole->len == 0);
}

static bool print_single(const extension *self, GString *out) {
  g_autoptr(macro_template) model = learn(self, self->samples->pdata, self->samples->len);
  if (!is_general(model, self->samples->pdata[0]) || model->arity)
    return false;
  g_string_append_printf(out, "#define __neverc_%s_other", self->name);
  macro_template_print(model, out);
  print_entry(self, NULL, g_string_append_c(out, '\n'));
  return true;
}

static bool print_by_arity(const extension *self, GString *out) {
  g_autoptr(GString) choices = g_string_new("");
  size_t covered = 0;
  for (unsigned arity = 1; arity <= MAX_TEMPLATE_PARAMETERS; arity++) {
    g_autoptr(GPtrArray) alike = g_ptr_array_new();
    for (size_t i = 0; i < self->samples->len; i++)
      if (((const sample *)self->samples->pdata[i])->parts->len == arity)
        g_ptr_array_add(alike, self->samples->pdata[i]);
    g_autoptr(macro_template) model = learn(self, alike->pdata, alike->len);
    if (alike->len == 0 || !is_general(model, alike->pdata[0]))
      continue;
    covered += alike->len;
    print_choice(self, arity, choices);
    macro_template_print(model, choices);
    g_string_append_c(choices, '\n');
  }
  if (covered < self->samples->len)
    return false;
  print_guess(self, g_string_append(out, choices->str));
  g_autoptr(GString) count = g_string_new("__neverc_count");
  g_string_replace(g_string_append(count, self->parameters), "...", "__VA_ARGS__", 1);
  print_entry(self, count->str, out);
  return true;
}

static void print_extension(extension *self, GString *out) {
  bool is_used = self->samples->len > 0;
  g_string_append_c(out, '\n');
  if (is_used && !self->is_counted && (print_single(self, out) || print_by_arity(self, out)))
    return;
  self->is_counted = is_used;
  print_guess(self, out);
  print_entry(self, is_used ? "__COUNTER__" : NULL, out);
}

static void print_counted(const extension *self, sample *each, unsigned counter, GString *out) {
  print_choice(self, counter, out);
  g_autoptr(macro_template) model = each->use->text ? learn(self, (void *[]){each}, 1) : NULL;
  if (model)
    macro_template_print(model, out);
  else
    g_string_append_printf(out, "(...) %s%s", self->name, *self->parameters ? "(__VA_ARGS__)" : "");
  g_string_append_c(out, '\n');
}

static void free_extension(void *self) {
  g_ptr_array_unref(((extension *)self)->samples);
  g_free(self);
}

static void add_extension(GPtrArray *all, GHashTable *by_name, extension self) {
  if (g_hash_table_contains(by_name, self.name))
    return;
  self.samples = g_ptr_array_new();
  g_ptr_array_add(all, g_memdup2(&self, sizeof self));
  g_hash_table_insert(by_name, (void *)self.name, all->pdata[all->len - 1]);
}

static GPtrArray *list_extensions(GHashTable *by_name) {
  GPtrArray *all = g_ptr_array_new_with_free_func(free_extension);
  EACH_SUBSCRIPTION (each, PHASE_PREP_MACRO)
    if (macro_computed_parameters(each))
      add_extension(
          all, by_name,
          (extension){each->only[0], each->phase, .parameters = macro_computed_parameters(each)});
  EACH_PHASE (phase) {
    g_autoptr(GPtrArray) names = provided_names(phase);
    phase_id role;
    for (size_t i = 0; i < names->len; i++)
      if (parser_keyword_phase(names->pdata[i], &role) && role == phase)
        add_extension(
            all, by_name,
            (extension){names->pdata[i], phase,
                        .parameters = phase == PHASE_SYNTAX_EXTENSION_KEYWORD ? "" : "(...)"});
  }
  return all;
}

static void print_extensions(GString *out, GArray *counted) {
  g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) all = list_extensions(by_name);
  g_autoptr(GPtrArray) samples = g_ptr_array_new_with_free_func(sample_free);
  for (size_t i = 0; i < use_log_uses()->len; i++) {
    const logged_use *use = use_log_uses()->pdata[i];
    extension *owner = g_hash_table_lookup(by_name, use->name);
    if (!owner)
      continue;
    g_ptr_array_add(samples, sample_new(use));
    g_ptr_array_add(owner->samples, samples->pdata[samples->len - 1]);
    owner->is_counted |= !use->text;
  }
  for (size_t i = 0; i < all->len; i++)
    print_extension(all->pdata[i], out);
  g_string_append_c(out, '\n');
  for (size_t i = 0; i < samples->len; i++) {
    sample *each = samples->pdata[i];
    const extension *owner = g_hash_table_lookup(by_name, each->use->name);
    if (owner->is_counted)
      print_counted(owner, each, counted_uses_add(counted, each->use), out);
  }
}

// Returns whether that covers all its uses. A macro would be in the way of the word's other uses.
static bool print_attribute(const char *spelling, GString *out) {
  logged_word word = use_log_word(spelling);
  bool drops_arguments = word.attributes_with_arguments > 0;
  unsigned covered = drops_arguments ? word.attributes_with_arguments : word.bare_attributes;
  bool is_free = drops_arguments ? !word.is_called : word.count == covered && !word.is_queried;
  if (is_free) {
    g_string_append_printf(out, "#undef %s\n", spelling);
    editor_macros_print_quiet(out, spelling, drops_arguments ? "(...)" : "",
                              "-Wunknown-attributes");
  }
  return is_free ? covered == word.attributes_with_arguments + word.bare_attributes
                 : word.count == 0;
}

// The warning about `ns::x` points at the namespace.
static bool print_namespace(const char *name, GString *out) {
  logged_word word = use_log_word(name);
  if (word.count != word.scopes || word.is_queried)
    return word.scopes == 0;
  editor_macros_print_quiet(out, name, "", "-Wunknown-attributes");
  return true;
}

static void print_attributes(GString *out) {
  g_autoptr(GPtrArray) names = provided_names(PHASE_SYNTAX_EXTENSION_ATTRIBUTE);
  bool are_covered = true;
  for (size_t i = 0; i < names->len; i++) {
    const char *colon = strrchr(names->pdata[i], ':');
    const char *word = colon ? colon + 1 : names->pdata[i];
    g_autofree char *reserved = g_strconcat("__", word, "__", NULL);
    g_autofree char *scope =
        colon ? g_strndup(names->pdata[i], strcspn(names->pdata[i], ":")) : g_strdup("neverc");
    are_covered &= print_namespace(scope, out);
    are_covered &= print_attribute(word, out);
    if (use_log_word(reserved).count > 0)
      are_covered &= print_attribute(reserved, out);
  }
  if (!are_covered)
    editor_macros_print_ignored(out, "-Wunknown-attributes");
}

void editor_macros_print(GString *out, GArray *counted) {
  g_string_append(out, use_log_predefines());
  print_extensions(out, counted);
  print_attributes(out);
  if (phase_has(PHASE_PREP_PRAGMA, ROLE_PROVIDER))
    editor_macros_print_ignored(out, "-Wunknown-pragmas");
}
