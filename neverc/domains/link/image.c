#include "domains/link/image.h"

#include "domains/object/foreign.h"
#include "host/diagnostics.h"
#include "host/transaction.h"
#include "host/usage.h"
#include "slots/link.h"

#include <errno.h>
#include <unistd.h>

bool link_has_image(const link_state *link) {
  const struct output *product = link_product(link);
  bool is_device = product->mode == OUTPUT_STREAM && product->staged_path == product->path;
  return !is_device && g_file_test(product->staged_path, G_FILE_TEST_IS_REGULAR);
}

void link_forget_image(link_state *link) {
  if (link->image)
    link->image->editable = false;
  link->image = NULL;
  link->image_bytes = NULL;
}

NevercStatus link_image_bytes(link_state *link, GBytes **bytes) {
  if (!link->image_bytes) {
    char *contents = NULL;
    size_t size = 0;
    if (!link_has_image(link) ||
        !g_file_get_contents(link_product(link)->staged_path, &contents, &size, NULL))
      return fail(NEVERC_STATUS_INVALID_STATE, "the image has not been written");
    link->image_bytes = LINK_OWN(link, g_bytes_new_take(contents, size), g_bytes_unref);
  }
  *bytes = link->image_bytes;
  return OK;
}

NevercStatus link_image(link_state *link, object_file **image) {
  if (!link->image) {
    GBytes *bytes = NULL;
    TRY(link_image_bytes(link, &bytes));
    TRY(model_read(bytes, &link->image));
    LINK_OWN(link, link->image, model_free);
  }
  *image = link->image;
  return OK;
}

void link_note_linked(link_state *link) {
  link_forget_image(link);
  link->image_is_from_plugin = false;
  if (!phase_has(PHASE_LINK_POST_EMIT, ROLE_EDITOR) &&
      !phase_has(PHASE_LINK_FULL, ROLE_INTERCEPTOR))
    return;
  object_file *image = NULL;
  link->was_unreadable = link_image(link, &image) != OK;
  link->original_entry = image ? image->header.e_entry : 0;
}

static NevercStatus write_image(link_state *link, const void *data, size_t size) {
  const struct output *product = link_product(link);
  if (product->mode == OUTPUT_STREAM && product->staged_path == product->path)
    return fail(NEVERC_STATUS_INVALID_STATE, "with an outside linker, '%s' must be a plain file",
                product->path);
  unlink(product->staged_path);
  link_forget_image(link);
  link->image_is_from_plugin = true;
  if (!g_file_set_contents_full(product->staged_path, data ?: "", (gssize)size,
                                G_FILE_SET_CONTENTS_NONE, link_is_relocatable(link) ? 0666 : 0777,
                                NULL))
    return fail(NEVERC_STATUS_FAILED, "cannot write '%s': %s", product->path, g_strerror(errno));
  return OK;
}

static NevercStatus save_edits(link_state *link) {
  if (!link->image || !link->image->edited)
    return OK;
  g_autoptr(GBytes) bytes = NULL;
  TRY(model_write(link->image, &bytes));
  return write_image(link, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static bool is_executable_address(const object_file *image, uint64_t address) {
  EACH_LIVE (object_section, section, image->sections)
    if (image->foreign && model_is_code(section) &&
        address - section->header.sh_addr < section->header.sh_size)
      return true;
  for (size_t i = 0; i < image->segments->len; i++) {
    const GElf_Phdr *segment = &g_array_index(image->segments, GElf_Phdr, i);
    if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) &&
        address - segment->p_vaddr < segment->p_memsz)
      return true;
  }
  return false;
}

static NevercStatus verify(link_state *link) {
  const struct link_option *format = linker_find(link->options, "--oformat");
  if (!link->image_is_from_plugin || link->was_unreadable ||
      (format && g_str_equal(format->value, "binary")))
    return OK;
  object_file *image = NULL;
  TRY(link_image(link, &image));
  if (model_is_linked(image) == link_is_relocatable(link))
    return fail(NEVERC_STATUS_VERIFICATION_FAILED, "it is %s",
                model_is_linked(image) ? "fully linked, despite -r" : "an unlinked object");
  uint64_t entry = image->header.e_entry;
  if (entry != link->original_entry && !is_executable_address(image, entry))
    return fail(NEVERC_STATUS_VERIFICATION_FAILED, "its entry point is not in its code");
  return OK;
}

static bool accept_or_report(const link_state *link, NevercStatus status) {
  return status == OK || report_error("the image that plugins made for '%s' is refused: %s",
                                      link_product(link)->path, last_error()->Message);
}

static bool verify_phase(phase_event *event) {
  return accept_or_report(event->subject, verify(event->subject));
}

bool link_finish_image(link_state *link) {
  phase_event event = link_event(link, PHASE_LINK_POST_EMIT);
  if (!phase_before(&event) || !phase_edit(&event) || !accept_or_report(link, save_edits(link)) ||
      !phase_after(&event))
    return false;
  event = link_event(link, PHASE_LINK_IMAGE_VERIFY);
  return !current_task->failed && phase_run(&event, verify_phase);
}

static bool is_at(phase_id phase) {
  return current_scope->event && current_scope->event->phase == phase;
}

static NevercStatus require_no_transaction(void) {
  return transaction_current() ? fail(NEVERC_STATUS_INVALID_STATE, "a transaction is open") : OK;
}

NevercStatus link_phase_get_staged_path(link_ref link, NevercPath *path) {
  *path = link_product(link)->staged_path;
  return OK;
}

NevercStatus link_phase_get_image(link_ref link, object_file_ref *image) {
  TRY(link_image(link, image));
  (*image)->editable = is_at(PHASE_LINK_POST_EMIT);
  return OK;
}

NevercStatus link_phase_get_image_bytes(link_ref link, NevercBytes *data) {
  GBytes *bytes = NULL;
  TRY(link_image_bytes(link, &bytes));
  if (link->image && link->image->edited) {
    TRY(require_no_transaction());
    TRY(model_write(link->image, &bytes));
    LINK_OWN(link, bytes, g_bytes_unref);
  }
  data->Data = g_bytes_get_data(bytes, &data->Size);
  return OK;
}

NevercStatus link_phase_set_image_bytes(link_ref link, NevercBytes data) {
  TRY(require_phase(PHASE_LINK_FULL, PHASE_LINK_OBJECT_MERGE, PHASE_LINK_POST_EMIT));
  TRY(require_no_transaction());
  if (link->image_bytes)
    usage_compare_edit(g_bytes_get_data(link->image_bytes, NULL),
                       g_bytes_get_size(link->image_bytes), data.Data, data.Size);
  return write_image(link, data.Data, data.Size);
}

NevercStatus link_phase_get_relocations(link_ref link, object_relocation_list *relocations) {
  object_file *image = NULL;
  TRY(link_phase_get_image(link, &image));
  TRY(require_elf(image, "reading relocations"));
  EACH_LIVE (object_section, section, image->sections)
    EACH_LIVE (object_relocation, relocation, section->relocations)
      list_add(relocations, relocation);
  return OK;
}
