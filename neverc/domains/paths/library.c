#include "domains/paths/library.h"

#include "domains/paths/references.h"

typedef struct library_group {
  form_role role;
  // The form, with `f` for each of the functions.
  const char *form, *functions;
} library_group;

static const library_group GROUPS[] = {
    {FORM_ALIAS, "y = f(x)", "memcpy memmove memset strcat strcpy strncat strncpy"},
    {FORM_COPY, "f(y, x)",
     "memccpy memcpy memmove mempcpy stpcpy stpncpy strcat strcpy strlcat strlcpy strncat strncpy "
     "strxfrm mbstowcs wcscat wcscpy wcsncpy wcstombs"},
    {FORM_COPY, "f(x, y)", "bcopy realpath"},
    {FORM_COPY, "y = f(x)",
     "abs atof atoi atol atoll basename __xpg_basename bswap16 bswap32 bswap64 __bswap_16 "
     "__bswap_32 __bswap_64 canonicalize_file_name dirname htonl htons index labs llabs memchr "
     "memmem memrchr ntohl ntohs realloc realpath rindex strcasestr strchr strchrnul strdup "
     "strndup strpbrk strrchr strsep strstr strtod strtof strtoimax strtok strtok_r strtol strtold "
     "strtoll strtoul strtoull strtoumax tolower toupper"},
    {FORM_COPY, "f(x, &y)", "strtod strtol strtoll strtoul strtoull"},
    {FORM_COPY, "f(x, _, &y)", "strtok_r"},
    {FORM_COPY, "f(y, x...)", "sprintf vsprintf"},
    {FORM_COPY, "f(y, _, x...)", "snprintf vsnprintf"},
    {FORM_COPY, "f(&y, x...)", "asprintf vasprintf"},
    {FORM_COPY, "f(x, _, y...)", "sscanf"},
    {FORM_SANITIZE, "f(x)",
     "bzero explicit_bzero memset snprintf sprintf stpcpy strcpy strlcpy strncpy vsnprintf "
     "vsprintf"},
    {FORM_EQUATE, "f(x, y)", "strcasecmp strcmp"},
};

void library_add_forms(form_table *forms, bool with_data) {
  if (with_data) {
    // It remembers its text.
    forms_add(forms,
              (call_form){.role = FORM_COPY, .function = "strtok", .x = "%0*", .y = "@strtok*"});
    forms_add(forms,
              (call_form){.role = FORM_COPY, .function = "strtok", .x = "@strtok*", .y = "%r*"});
  }
  for (const library_group *group = GROUPS; group < GROUPS + G_N_ELEMENTS(GROUPS); group++) {
    g_auto(GStrv) names = g_strsplit(group->functions, " ", 0);
    int before = (int)strcspn(group->form, "f");
    for (char **name = names; *name && (with_data || group->role == FORM_ALIAS); name++) {
      const char *text =
          unique_text("%.*s%s%s", before, group->form, *name, group->form + before + 1);
      forms_parse(forms, group->role, (const char *const[]){text, NULL}, "library");
    }
  }
}

void library_return_argument(execution_path *path, form_table *forms) {
  const path_event *call = path->event;
  if (call->calls_library && call->argument_count &&
      forms_find(forms, call->callee, 1U << FORM_ALIAS))
    path->state = engine_path_set_result(path->state, call->arguments[0]);
}

bool library_keeps_arguments(const ast_node *callee) {
  static const char *const KEEPERS[] = {"closedir",
                                        "fclose",
                                        "fmemopen",
                                        "free",
                                        "freopen",
                                        "insque",
                                        "pclose",
                                        "pthread_exit",
                                        "pthread_setspecific",
                                        "putenv",
                                        "realloc",
                                        "reallocarray",
                                        "setbuf",
                                        "setbuffer",
                                        "setvbuf",
                                        "tss_set",
                                        NULL};
  return callee && g_strv_contains(KEEPERS, function_plain_name(callee));
}
