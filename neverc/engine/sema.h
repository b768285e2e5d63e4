// Clang's semantic analysis: its events, its names, and changes to the tree.
#pragma once

#include "engine/ast_properties.h"

G_BEGIN_DECLS

// Provided by the tables, and called by the engine.

typedef struct sema_interest {
  bool events, unknown_names, layouts;
} sema_interest;

typedef struct sema_layout {
  uint64_t size, alignment;
  // From each field to a pointer to its offset in bits.
  GHashTable *offsets;
} sema_layout;

sema_interest sema_wanted_hooks(void);
void sema_on_begin(void);
void sema_on_end(void);
// Adds what plugins have declared since the last call to `companions`. False stops the parser.
bool sema_on_top_level(ast_node *declaration, GPtrArray *companions);
void sema_on_tag_definition(ast_node *tag);
void sema_on_tentative_definition(ast_node *variable);
// Each returns what a plugin supplied, or null.
ast_node *sema_on_unknown_name(const char *name, raw_location location);
const sema_layout *sema_on_layout(ast_node *record);

// Names and types.

// Whether lookups are possible: from the start of parsing until code generation has ended.
bool engine_sema_is_alive(void);
// Whether the language is C, which alone can be edited.
bool engine_sema_is_plain_c(void);
unsigned engine_sema_error_count(void);
ast_node *engine_sema_find_name(const char *name, bool is_tag);
// By its usual spelling, such as "unsigned long", or null.
ast_type *engine_sema_builtin_type(const char *name);
ast_type *engine_sema_qualified_type(ast_type *type, bool is_const, bool is_volatile);
ast_type *engine_sema_pointer_type(ast_type *pointee);
ast_type *engine_sema_array_type(ast_type *element, uint64_t length);
ast_type *engine_sema_function_type(ast_type *result, ast_type *const *parameters, size_t count,
                                    bool variadic);
bool engine_sema_types_are_compatible(ast_type *left, ast_type *right);

// Each declares the name at file scope.
ast_node *engine_sema_new_typedef(const char *name, raw_location at, ast_type *type);
ast_node *engine_sema_new_constant(const char *name, raw_location at, int64_t value);
// A function or a variable. `symbol` may be null.
ast_node *engine_sema_new_object(const char *name, raw_location at, ast_type *type, bool is_static,
                                 const char *symbol);
// The alignments of a field in bytes, as its source gives them.
typedef struct sema_field_alignment {
  // What Clang's own layout respects, after any packing.
  uint64_t usual;
  // What the field's own attributes ask for, or 0.
  uint64_t requested;
  // Whether its type is atomic, a vector, or aligned by an attribute; or is an array of such.
  bool is_type_strict;
} sema_field_alignment;
sema_field_alignment engine_sema_alignment_of_field(const ast_node *field);
// What the attributes of a struct or union ask for, or 0.
uint64_t engine_sema_requested_alignment(const ast_node *record);
// It fails once the compiler has relied on the order of the fields.
bool engine_sema_reorder_fields(ast_node *record, ast_node *const *fields);

// Building. These may be called only from sema_on_top_level, and only if this holds there.
bool engine_sema_can_parse(void);

// One of an expression, a statement, a declaration, a type or the text of a literal.
typedef struct sema_operand {
  ast_node *node;
  ast_type *type;
  const char *literal;
} sema_operand;

// Where new code goes. Errors are kept from the user, and the first is in `error`, for g_free.
typedef struct sema_site {
  // Null for file scope.
  ast_node *function;
  raw_location location;
  char *error;
} sema_site;

typedef struct sema_fragment {
  const char *text;
  const sema_operand *operands;
  size_t operand_count;
} sema_fragment;

// On an error each of these sets the site's, and its result means nothing.
ast_node *engine_sema_parse_expression(sema_site *site, sema_fragment fragment);
// Gives a block.
ast_node *engine_sema_parse_statements(sema_site *site, sema_fragment fragment);
void engine_sema_parse_declarations(sema_site *site, sema_fragment fragment,
                                    GPtrArray *declarations);
// Checks the text as the initialiser of a variable like this one. `type` is the variable's, with
// the length that the initialiser gives an array.
ast_node *engine_sema_parse_initializer(sema_site *site, sema_fragment fragment,
                                        const ast_node *variable, ast_type **type);
// Copies a statement. The keys of `copies` are all its nodes, and each statement among them gets
// its copy as its value. Of the declarations, only labels, automatic variables and typedefs of
// variable size are copied. Types of constant size are shared.
ast_node *engine_sema_copy(sema_site *site, ast_node *root, GHashTable *copies);
// The value of `expression` as if assigned to the type, or cast to it if it is void.
ast_node *engine_sema_convert(sema_site *site, ast_node *expression, const ast_type *type);
void engine_sema_apply_attribute(sema_site *site, ast_node *declaration, const char *name,
                                 ast_node *const *arguments, size_t count);

// Changing the tree. Nothing here checks anything.

// Where a node keeps a pointer to a statement or expression.
typedef ast_node **sema_slot;

// Each slot of the parent. An initialiser list also gives those of the checked form that Clang
// keeps beside the written one, if `with_checked_form`. A function's body has no slot.
void engine_sema_each_slot(ast_node *parent, bool with_checked_form,
                           void (*visit)(void *, sema_slot), void *data);
// For a function, and for a statement whose last child is its body.
void engine_sema_set_body(ast_node *owner, ast_node *body);
// A block that has the place in the source of `model`.
ast_node *engine_sema_new_block(ast_node *const *statements, size_t count, const ast_node *model);
void engine_sema_set_attributes(ast_node *declaration, ast_node *const *attributes, size_t count);
// `value` may be null.
void engine_sema_set_initializer(ast_node *variable, ast_node *value, ast_type *type);
// Stops the compiler from building a variable directly in the function's result.
void engine_sema_forget_elision(ast_node *variable);
// The expression that gives a variable-length array its length. Null for any other type.
ast_node *engine_sema_variable_length(const ast_type *type);
// Reports jumps into the scope of a variable-length array, a cleanup or a statement expression.
void engine_sema_check_jumps(sema_site *site);

G_END_DECLS
