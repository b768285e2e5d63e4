// Metadata and debug locations.

#include "domains/ir/operands.h"
#include "domains/ir/promises.h"

#include <llvm-c/DebugInfo.h>

static unsigned kind_number(LLVMValueRef value, const char *kind) {
  return LLVMGetMDKindIDInContext(LLVMGetValueContext(value), kind, strlen(kind));
}

static NevercStatus check_holder(LLVMValueRef value, const char *kind) {
  if (!*kind)
    return bad_argument("kind", "a name", "\"\"");
  if (!engine_ir_opcode(value) && !LLVMIsAFunction(value) && !LLVMIsAGlobalVariable(value))
    return bad_argument("value", "an instruction, function or variable", "%s", ir_describe(value));
  return OK;
}

NevercStatus ir_core_get_metadata(ir_operand_ref value, const char *kind, ir_operand_ref *node) {
  TRY(check_holder(value, kind));
  LLVMMetadataRef attached = engine_ir_metadata(value, kind_number(value, kind));
  *node = attached ? LLVMMetadataAsValue(LLVMGetValueContext(value), attached) : NULL;
  return OK;
}

NevercStatus ir_core_get_named_metadata(ir_module_ref module, const char *name,
                                        ir_metadata_list *nodes) {
  nodes->count = nodes->capacity = LLVMGetNamedMetadataNumOperands(module, name);
  nodes->items = result_alloc(nodes->count * sizeof(LLVMValueRef));
  LLVMGetNamedMetadataOperands(module, name, nodes->items);
  return OK;
}

static NevercVariant variant_of(LLVMValueRef content) {
  unsigned length;
  if (LLVMIsAMDString(content)) {
    const char *text = LLVMGetMDString(content, &length);
    return (NevercVariant){.Kind = NEVERC_VARIANT_TEXT, .Text = {text, length}};
  }
  if (!content)
    return (NevercVariant){};
  NevercIROperand handle = seal_ir_operand(content);
  return (NevercVariant){.Kind = NEVERC_VARIANT_HANDLE, .Handle = NEVERC_ANY(handle)};
}

NevercStatus ir_core_get_metadata_contents(ir_operand_ref node, variant_list *contents) {
  if (!LLVMIsAMDNode(node)) {
    if (LLVMIsAMDString(node))
      list_add(contents, variant_of(node));
    return OK;
  }
  unsigned count = LLVMGetMDNodeNumOperands(node);
  LLVMValueRef *operands = result_alloc(count * sizeof *operands);
  LLVMGetMDNodeOperands(node, operands);
  for (unsigned i = 0; i < count; i++)
    list_add(contents, variant_of(operands[i]));
  return OK;
}

NevercStatus ir_take_node(const ir_builder *builder, LLVMValueRef node, LLVMMetadataRef *metadata) {
  *metadata = LLVMValueAsMetadata(node);
  if (LLVMGetValueContext(node) != builder->context)
    return bad_argument("node", "one of this module", "one of another");
  // As a value, a node of one constant is just that constant.
  if (LLVMGetMetadataKind(*metadata) == LLVMConstantAsMetadataMetadataKind)
    *metadata = LLVMMDNodeInContext2(builder->context, metadata, 1);
  if (LLVMGetMetadataKind(*metadata) != LLVMMDTupleMetadataKind)
    return bad_argument("node", "a plain node", "%s", ir_describe(node));
  return OK;
}

static NevercStatus take_content(const ir_builder *builder, const NevercVariant *content,
                                 LLVMMetadataRef *metadata) {
  ir_operand_ref value;
  LLVMTypeRef type = NULL;
  switch (content->Kind) {
  case NEVERC_VARIANT_NONE: *metadata = NULL; return OK;
  case NEVERC_VARIANT_TEXT:
    *metadata = LLVMMDStringInContext2(builder->context, content->Text.Data, content->Text.Size);
    return OK;
  case NEVERC_VARIANT_BOOL:
    value = LLVMConstInt(LLVMInt1TypeInContext(builder->context), content->Bool, false);
    break;
  case NEVERC_VARIANT_INTEGER: value = ir_integer_literal(content->Integer); break;
  case NEVERC_VARIANT_REAL: TRY(ir_builder_real_literal(content->Real, &value)); break;
  default:
    TRY(check_ir_operand((NevercIROperand){content->Handle.Object, content->Handle.Seal},
                         "contents"));
    value = unseal_any(content->Handle).object;
  }
  if (ir_is_literal(value))
    type = ir_literal_type(builder->context, value);
  else if (ir_operand_classify(value) == KIND_IR_METADATA)
    return ir_take_node(builder, value, metadata);
  else if (ir_is_compound_constant(value))
    return bad_argument("contents", "a number or a global", "%s", ir_describe(value));
  TRY(ir_take(builder, NULL, "contents", &value, type));
  *metadata = LLVMValueAsMetadata(value);
  return OK;
}

NevercStatus ir_builder_node(ir_builder_ref builder, variant_list contents, ir_operand_ref *node) {
  TRY(ir_check_open(builder));
  LLVMMetadataRef *operands = result_alloc(contents.count * sizeof *operands);
  for (size_t i = 0; i < contents.count; i++)
    TRY(take_content(builder, &contents.items[i], &operands[i]));
  *node = LLVMMetadataAsValue(builder->context,
                              LLVMMDNodeInContext2(builder->context, operands, contents.count));
  return OK;
}

// LLVM's passes trust the shape of its own kinds. The verifier checks these, or they have none.
static bool is_safe_to_attach(unsigned kind) {
  switch (kind) {
  case IR_MD_tbaa:
  case IR_MD_prof:
  case IR_MD_range:
  case IR_MD_nonnull:
  case IR_MD_noundef:
  case IR_MD_align:
  case IR_MD_dereferenceable:
  case IR_MD_invariant_load:
  case IR_MD_unpredictable:
  case IR_MD_annotation:
  case IR_MD_nosanitize: return true;
  default: return false;
  }
}

NevercStatus ir_builder_set_metadata(ir_builder_ref builder, ir_operand_ref value, const char *kind,
                                     ir_operand_ref node) {
  TRY(ir_check_may_edit(builder, "value", value));
  TRY(check_holder(value, kind));
  unsigned number = kind_number(value, kind);
  bool is_allowed =
      number >= IR_FIRST_CUSTOM_KIND ||
      (engine_ir_opcode(value) && (node ? is_safe_to_attach(number) : number != IR_MD_dbg));
  if (!is_allowed || (node && g_str_equal(kind, "srcloc")))
    return bad_argument("kind", "one that a plugin may set here", "'%s'", kind);
  LLVMMetadataRef metadata = NULL;
  if (node)
    TRY(ir_take_node(builder, node, &metadata));
  ir_set_metadata(value, number, metadata);
  if (number < IR_FIRST_CUSTOM_KIND)
    ir_log_promise(value, ir_metadata_promise(number));
  return OK;
}

NevercStatus ir_builder_set_location(ir_builder_ref builder, ir_operand_ref instruction,
                                     uint32_t line, uint32_t column) {
  TRY(ir_check_may_edit(builder, "instruction", instruction));
  TRY(check_index("column", column, UINT16_MAX + 1));
  LLVMMetadataRef old = ir_position_before(instruction).location;
  if (old)
    ir_set_metadata(instruction, IR_MD_dbg,
                    LLVMDIBuilderCreateDebugLocation(builder->context, line, column,
                                                     LLVMDILocationGetScope(old),
                                                     LLVMDILocationGetInlinedAt(old)));
  return OK;
}
