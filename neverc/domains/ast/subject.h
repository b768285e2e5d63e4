// Phases that are about one node.
#pragma once

#include "engine/ast.h"
#include "host/phases.h"
#include "neverc/ast/ast.h"

// The subject is the ast_node itself. `frame.node` gives it.
extern const subject_type ast_node_subject;

// An event about the node, labelled with its kind, with the node as its input and output handle.
phase_event ast_node_event(phase_id phase, ast_node *node);

// The same, labelled with the node's name, which is put in result memory. A plugin that is in the
// middle of a callback is not called for this event.
phase_event ast_named_event(phase_id phase, ast_node *node);

// Calls a subscription whose callback is a NevercASTNodeCallback.
bool ast_call_with_node(const subscription *callee, phase_event *event, ast_node *node);
