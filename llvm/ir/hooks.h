// The IR phases that fire from inside an LLVM pipeline.
#pragma once

namespace llvm {
class Any;
class Function;
class PassBuilder;
} // namespace llvm

namespace neverc {

/// Makes the pipelines that the builder builds from now on fire the ir.pass.* extension points,
/// ir.run_pass and ir.inline_decision. Call it before the builder registers its analyses. The
/// pipelines must run inside a task.
void installIRHooks(llvm::PassBuilder &Builder);

void installPassEvents(llvm::PassBuilder &Builder);
void installInlineAdvisor(llvm::PassBuilder &Builder);
/// The function of the unit that a pass runs on. Null for a module or a cycle of calls.
const llvm::Function *functionOf(const llvm::Any &Unit);

} // namespace neverc
