#include "host/plugin.h"

#include "host/semver.h"
#include "slots/core.h"

enum { MAX_ID_BYTES = 255 };

GPtrArray *plugins;

plugin *plugin_find(const char *id) {
  for (size_t i = 0; i < plugin_count(); i++)
    if (strcmp(plugin_at(i)->descriptor.Id, id) == 0)
      return plugin_at(i);
  return NULL;
}

static bool is_id_letter(char c) {
  return g_ascii_islower(c) || g_ascii_isdigit(c);
}

static bool is_canonical_id(const char *id) {
  if (strlen(id) > MAX_ID_BYTES)
    return false;
  for (const char *segment = id;; segment++) {
    size_t length = strspn(segment, "abcdefghijklmnopqrstuvwxyz0123456789-_");
    if (!length || !is_id_letter(segment[0]) || !is_id_letter(segment[length - 1]))
      return false;
    segment += length;
    if (*segment != '.')
      return *segment == '\0';
  }
}

NevercStatus check_canonical_id(const char *id, const char *argument) {
  if (is_canonical_id(id))
    return OK;
  return bad_argument(
      argument,
      "at most 255 bytes of dot-separated segments made of a-z and 0-9, with - or _ "
      "inside, such as 'com.example.lint'",
      "'%s'", id);
}

static NevercStatus check_identity(const NevercPluginDescriptor *descriptor) {
  TRY(check_canonical_id(descriptor->Id, "id"));
  if (!descriptor->Name[strspn(descriptor->Name, " \t\r\n\f\v")])
    return bad_argument("name", "a name", "a blank one");
  if (!semver_is_valid(descriptor->Version))
    return bad_argument("version", "a SemVer 2.0.0 version such as '1.0.0'", "'%s'",
                        descriptor->Version);
  for (size_t i = 0; i < descriptor->Dependencies.Count; i++) {
    const NevercPluginDependency *dependency = &descriptor->Dependencies.Items[i];
    TRY(check_canonical_id(dependency->Id, "dependencies"));
    if (dependency->Version && semver_match("0.0.0", dependency->Version) == SEMVER_BAD_RANGE)
      return bad_argument("dependencies", "a version range such as '>=1.2.0, <2.0.0'", "'%s'",
                          dependency->Version);
  }
  const plugin *twin = plugin_find(descriptor->Id);
  if (twin)
    return fail(NEVERC_STATUS_CONFLICT,
                "its ID '%s' is already that of '%s'; give each plugin an ID of its own",
                descriptor->Id, twin->path);
  return OK;
}

NevercStatus plugin_add(const char *path, const char *real_path,
                        const NevercPluginDescriptor *descriptor) {
  size_t least = offsetof(NevercPluginDescriptor, Concurrency);
  if (descriptor->StructSize >= least && descriptor->AbiVersion > NEVERC_ABI_VERSION)
    return fail(NEVERC_STATUS_VERSION_MISMATCH,
                "it was built for plugin ABI %u, and this neverc has ABI %d; upgrade neverc, or "
                "rebuild the plugin with this one's headers",
                descriptor->AbiVersion, NEVERC_ABI_VERSION);
  NevercPluginDescriptor copy = {};
  TRY(copy_descriptor(&copy, sizeof copy, descriptor, least, "descriptor"));
  if (!copy.AbiVersion)
    return bad_argument("abi_version", "NEVERC_ABI_VERSION", "0");
  TRY(check_plugin_descriptor(&copy, "descriptor"));
  TRY(check_identity(&copy));

  plugin *added = g_new(plugin, 1);
  *added = (plugin){copy, g_strdup(path), g_strdup(real_path), .index = plugin_count()};
  if (!plugins)
    plugins = g_ptr_array_new();
  g_ptr_array_add(plugins, added);
  return OK;
}
