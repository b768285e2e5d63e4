// The slots of AST that read a property. Most come from engine/ast_properties.def.
#include "slots/ast.h"

#include "domains/ast/kinds.h"
#include "domains/ast/values.h"

static NevercStatus missing_in_node(ast_node_ref node, const char *property) {
  g_autofree char *name = g_ascii_strdown(property, -1);
  return node_lacks(node, name);
}

static NevercStatus missing_in_type(c_type_ref type, const char *property) {
  g_autofree char *name = g_ascii_strdown(property, -1);
  return fail(NEVERC_STATUS_WRONG_KIND, "the type '%s' has no '%s'", type_text(type), name);
}

static ast_node_list nodes_of(ast_values values) {
  ast_node_list nodes = {};
  for (size_t i = 0; i < values.count; i++)
    if (values.items[i].node)
      list_add(&nodes, values.items[i].node);
  return nodes;
}

static c_type_list types_of(ast_values values) {
  c_type_list types = {};
  for (size_t i = 0; i < values.count; i++)
    list_add(&types, values.items[i].type);
  return types;
}

static const char *string_of(ast_values values) {
  return values.count && values.items->size ? values.items->text : NULL;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and fields.
#define ANSWERS(slot, owner, result_type, answer)                                                  \
  NevercStatus ast_##slot(ast_##owner *owner, result_type *result) {                               \
    *result = answer;                                                                              \
    return OK;                                                                                     \
  }
#define REQUIRES(slot, owner, result_type, property, field, present)                               \
  NevercStatus ast_##slot(ast_##owner *owner, result_type *result) {                               \
    ast_value value = owner##_value(owner, AST_##property);                                        \
    *result = value.field;                                                                         \
    return value.present ? OK : missing_in_##owner(owner, #property);                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

#define NODE_FLAG(p, slot) ANSWERS(slot, node, bool, node_flag(node, AST_##p))
#define NODE_NAME(p, slot) ANSWERS(slot, node, NevercName, node_value(node, AST_##p).text)
#define NODE_STRING(p, slot)                                                                       \
  ANSWERS(slot, node, const char *, string_of(node_values(node, AST_##p)))
#define NODE_VARIANT(p, slot)                                                                      \
  ANSWERS(slot, node, NevercVariant, ast_first_variant(node_values(node, AST_##p)))
#define NODE_OPTIONAL_NODE(p, slot) ANSWERS(slot, node, ast_node_ref, node_part(node, AST_##p))
#define NODE_NODES(p, slot) ANSWERS(slot, node, ast_node_list, nodes_of(node_values(node, AST_##p)))
#define NODE_TYPES(p, slot) ANSWERS(slot, node, c_type_list, types_of(node_values(node, AST_##p)))
#define NODE_NODE(p, slot) REQUIRES(slot, node, ast_node_ref, p, node, node)
#define NODE_TYPE(p, slot) REQUIRES(slot, node, c_type_ref, p, type, type)
#define TYPE_FLAG(p, slot) ANSWERS(slot, type, bool, type_flag(type, AST_##p))
#define TYPE_OPTIONAL_NODE(p, slot)                                                                \
  ANSWERS(slot, type, ast_node_ref, type_value(type, AST_##p).node)
#define TYPE_NODES(p, slot) ANSWERS(slot, type, ast_node_list, nodes_of(type_values(type, AST_##p)))
#define TYPE_TYPES(p, slot) ANSWERS(slot, type, c_type_list, types_of(type_values(type, AST_##p)))
#define TYPE_TYPE(p, slot) REQUIRES(slot, type, c_type_ref, p, type, type)
#define TYPE_NUMBER(p, slot) REQUIRES(slot, type, uint64_t, p, number, kind)

#define PROPERTY(property)
#define SLOT(property, shape, slot) shape(property, slot)
#include "engine/ast_properties.def"

static NevercSourceLocation location_of(ast_value value) {
  return seal_source_location(source_location_from_raw(value.range.begin));
}

NevercStatus ast_get_type_references(ast_node_ref node, ast_type_reference_list *references) {
  ast_values values = node_values(node, AST_TYPE_REFERENCES);
  for (size_t i = 0; i < values.count; i += 2)
    if (values.items[i + 1].range.begin)
      list_add(references, (NevercASTTypeReference){seal_ast_node(values.items[i].node),
                                                    location_of(values.items[i + 1])});
  return OK;
}

NevercStatus ast_get_designators(ast_node_ref node, ast_designator_list *designators) {
  ast_values values = node_values(node, AST_DESIGNATORS);
  for (size_t i = 0; i < values.count; i += 4) {
    const ast_value *step = &values.items[i];
    list_add(designators,
             (NevercASTDesignator){seal_ast_node(step[0].node), seal_ast_node(step[1].node),
                                   seal_ast_node(step[2].node), location_of(step[3])});
  }
  return OK;
}

NevercStatus ast_get_associations(ast_node_ref node, ast_association_list *associations) {
  ast_values values = node_values(node, AST_ASSOCIATIONS);
  for (size_t i = 0; i < values.count; i += 2)
    list_add(associations, (NevercASTAssociation){seal_c_type(values.items[i].type),
                                                  seal_ast_node(values.items[i + 1].node)});
  return OK;
}

static NevercStatus list_asm_operands(ast_values values, ast_asm_operand_list *operands) {
  for (size_t i = 0; i < values.count; i += 2)
    list_add(operands, (NevercASTAsmOperand){{values.items[i].text, values.items[i].size},
                                             seal_ast_node(values.items[i + 1].node)});
  return OK;
}

NevercStatus ast_get_asm_outputs(ast_node_ref node, ast_asm_operand_list *outputs) {
  return list_asm_operands(node_values(node, AST_OUTPUTS), outputs);
}

NevercStatus ast_get_asm_inputs(ast_node_ref node, ast_asm_operand_list *inputs) {
  return list_asm_operands(node_values(node, AST_INPUTS), inputs);
}

NevercStatus ast_get_asm_clobbers(ast_node_ref node, string_list *clobbers) {
  ast_values values = node_values(node, AST_CLOBBERS);
  for (size_t i = 0; i < values.count; i++)
    list_add(clobbers, values.items[i].text);
  return OK;
}

NevercStatus ast_get_data(ast_node_ref node, NevercBytes *data) {
  ast_values values = node_values(node, AST_DATA);
  if (values.count == 0)
    return node_lacks(node, "data");
  *data = (NevercBytes){(const uint8_t *)values.items->text, values.items->size};
  return OK;
}

NevercStatus ast_find_attribute(ast_node_ref node, const char *name, ast_node_ref *attribute) {
  ast_node_list attributes = nodes_of(node_values(node, AST_ATTRIBUTES));
  for (size_t i = 0; i < attributes.count && !*attribute; i++)
    if (g_strcmp0(node_name(attributes.items[i]), name) == 0)
      *attribute = attributes.items[i];
  return OK;
}

NevercStatus ast_get_attribute_values(ast_node_ref node, variant_list *variants) {
  ast_values values = node_values(node, AST_ATTRIBUTE_VALUES);
  for (size_t i = 0; i < values.count; i++)
    list_add(variants, ast_first_variant((ast_values){&values.items[i], .count = 1}));
  return OK;
}

NevercStatus ast_get_type_kind(c_type_ref type, NevercName *kind) {
  static const char *const NAMES[] = {
#define ABSTRACT_TYPE(kind, base)
#define TYPE(kind, base) #kind "Type",
#include "clang/AST/TypeNodes.inc"
  };
  *kind = NAMES[type_value(type, AST_TYPE_CLASS).number];
  return OK;
}

NevercStatus ast_print_type(c_type_ref type, const char **text) {
  *text = type_text(type);
  return OK;
}

NevercStatus ast_print_declarator(c_type_ref type, const char *name, const char **text) {
  ast_values values = {};
  engine_ast_read_declarator(type, name, &values);
  *text = values.items->text;
  return OK;
}

NevercStatus ast_get_type_qualifiers(c_type_ref type, name_list *qualifiers) {
  ast_values values = type_values(type, AST_QUALIFIERS);
  for (size_t i = 0; i < values.count; i++)
    if (values.items[i].text)
      list_add(qualifiers, values.items[i].text);
  return OK;
}
