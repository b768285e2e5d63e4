// LLVM's strings as GLib's, for results that C code owns.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <glib.h>

namespace neverc {

inline char *copyString(llvm::StringRef Text) {
  return Text.empty() ? g_strdup("") : g_strndup(Text.data(), Text.size());
}

template <typename Range> char **copyStrings(const Range &Texts) {
  char **Copies = g_new0(char *, std::size(Texts) + 1);
  char **Next = Copies;
  for (const auto &Text : Texts)
    *Next++ = copyString(Text);
  return Copies;
}

} // namespace neverc
