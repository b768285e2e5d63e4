// Clang's source locations as C sees them, and back.
#pragma once

#include "engine/source.h"

#include "clang/Basic/SourceLocation.h"

namespace neverc {

inline raw_location wrap(clang::SourceLocation Location) {
  return Location.getRawEncoding();
}

inline raw_range wrap(clang::CharSourceRange Range) {
  return {wrap(Range.getBegin()), wrap(Range.getEnd()), Range.isTokenRange()};
}

inline raw_range wrap(clang::SourceRange Tokens) {
  return wrap(clang::CharSourceRange::getTokenRange(Tokens));
}

inline clang::SourceLocation asLocation(raw_location Raw) {
  return clang::SourceLocation::getFromRawEncoding(Raw);
}

inline clang::CharSourceRange asRange(raw_range Raw) {
  return {{asLocation(Raw.begin), asLocation(Raw.end)}, Raw.is_token_range};
}

} // namespace neverc
