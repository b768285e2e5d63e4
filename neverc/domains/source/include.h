// A request for a file.
#pragma once

#include "engine/source_files.h"

typedef struct include {
  file_request request;
  // How the compiler answers: by a search, or for the main file with the one that it was given.
  const pp_search *search;
  const pp_file *given;

  const pp_file *file;
  // The name that an editor wants searched for in its place.
  char *redirection;
} include;
