// What the two halves of the adapter for Clang's static analyser share.
#pragma once

#include "ast/values.h"
#include "engine/paths.h"

#include "clang/StaticAnalyzer/Core/PathSensitive/CheckerContext.h"

#include <deque>

namespace neverc {

struct PathValue : path_value {
  clang::ento::SVal Own;
  llvm::SmallVector<path_value *, 2> Operands;
};

/// The exploration of one function.
struct Exploration {
  clang::ento::ExprEngine *Engine = nullptr;
  // Fresh summaries keep one function's findings from depending on those explored before it.
  clang::ento::FunctionSummariesTy Summaries;
  std::deque<PathValue> Values;
  llvm::DenseMap<std::tuple<unsigned, const void *, const void *>, PathValue *> Known;
  llvm::DenseMap<void *, std::unique_ptr<clang::SimpleProgramPointTag>> TagOfNote;
  llvm::DenseMap<const clang::ProgramPointTag *, void *> NoteOfTag;

  // Of the current event.
  clang::ento::CheckerContext *Context = nullptr;
  clang::ento::SymbolReaper *Reaper = nullptr;
  const clang::Expr *Call = nullptr;
  clang::ento::SVal Address;
  std::vector<clang::ento::ProgramStateRef> States;

  path_value *describe(clang::ento::SVal Value);
  path_value *describe(clang::ento::SymbolRef Symbol);
  /// Keeps the state until the event ends.
  const path_state *lend(clang::ento::ProgramStateRef State);

private:
  path_value *describe(const clang::ento::MemRegion *Region);
  /// `Fill` completes a value that is new.
  path_value *unique(path_value_kind Kind, const void *First, const void *Second,
                     clang::ento::SVal Own, llvm::function_ref<void(PathValue &)> Fill = {});
};

extern thread_local Exploration *Exploring;

inline clang::ento::ProgramStateRef asState(const path_state *State) {
  return reinterpret_cast<const clang::ento::ProgramState *>(State);
}

} // namespace neverc
