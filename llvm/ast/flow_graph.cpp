// Clang's control-flow graph, copied into plain arrays.
#include "ast/values.h"
#include "engine/ast_analysis.h"

#include "clang/AST/Attr.h"
#include "clang/Analysis/CFG.h"

using namespace clang;
using namespace neverc;

static ast_node *nodeOf(const CFGElement &Element) {
  if (const auto Cleanup = Element.getAs<CFGCleanupFunction>())
    return wrap(Cleanup->getVarDecl()->getAttr<CleanupAttr>());
  const auto Statement = Element.getAs<CFGStmt>();
  if (!Statement)
    return nullptr;
  // The graph makes up a statement of its own for each variable of a declaration.
  if (const auto *Declaration = dyn_cast<DeclStmt>(Statement->getStmt()))
    return wrap(*Declaration->decl_begin());
  return wrapChecked(Statement->getStmt());
}

bool engine_ast_build_flow_graph(const ast_node *Function, flow_graph *Graph) {
  CFG::BuildOptions Options;
  Options.setAllAlwaysAdd();
  // Cleanup functions come with the destructors.
  Options.AddImplicitDtors = true;
  const Decl *D = asDecl(Function);
  const std::unique_ptr<CFG> Built = CFG::buildCFG(D, D->getBody(), &astContext(), Options);
  if (!Built)
    return false;
  flow_block *Blocks = g_new0(flow_block, Built->getNumBlockIDs());
  const auto CopyOf = [&](const CFGBlock *B) { return B ? &Blocks[B->getBlockID()] : nullptr; };
  for (const CFGBlock *Block : *Built) {
    flow_block *Copy = CopyOf(Block);
    *Copy = {g_ptr_array_new(),
             wrap(Block->getLabel()),
             wrap(Block->getTerminatorStmt()),
             Block->getTerminatorCondition() ? wrap(Block->getLastCondition()) : nullptr,
             g_ptr_array_new(),
             Block->hasNoReturnElement()};
    for (const CFGElement &Element : *Block)
      if (ast_node *Node = nodeOf(Element))
        g_ptr_array_add(Copy->nodes, Node);
    for (const CFGBlock *Next : Block->succs())
      g_ptr_array_add(Copy->edges, CopyOf(Next));
  }
  *Graph = {Blocks, CopyOf(&Built->getEntry()), CopyOf(&Built->getExit()), Built->getNumBlockIDs()};
  return true;
}
