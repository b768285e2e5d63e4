// New keywords and attributes.
#ifndef NEVERC_AST_PARSER_H
#define NEVERC_AST_PARSER_H

#include "neverc/ast/handles.h"
#include "neverc/prep/expansion.h"

/// What a keyword yields.
NEVERC_ENUM(NevercKeywordRole){
    /// `name(...)` yields declarations.
    NEVERC_ROLE_DECLARATION = 0,
    /// `name(...)` yields a statement, or the head of one such as `if (x)`.
    NEVERC_ROLE_STATEMENT = 1,
    /// `name(...)` yields an expression, which stays one operand whatever surrounds it.
    NEVERC_ROLE_EXPRESSION = 2,
    /// `name(...)` yields a type, which then acts as a typedef name would: `int *` and `int[4]`
    /// too.
    NEVERC_ROLE_TYPE_NAME = 3,
    /// `name` alone yields any tokens.
    NEVERC_ROLE_KEYWORD = 4,
};

/// A keyword whose text a callback computes.
typedef struct NevercKeywordDescriptor {
  size_t StructSize;
  const char *Name;
  NevercKeywordRole Role;
  /// Gets what stands in the parentheses, with macros expanded. In the role `keyword` it gets none.
  NevercExpansionCallback Callback;
  void *UserData;
} NevercKeywordDescriptor;

/// An attribute of declarations and statements, or of types.
typedef struct NevercAttributeDescriptor {
  size_t StructSize;
  /// "x" is spelled `[[x]]` or `[[neverc::x]]`, and "ns::x" is `[[ns::x]]`. Both are also
  /// `__attribute__((x))`, unless that means something else.
  const char *Name;
  /// Gets what stands in the parentheses, with macros expanded, once the top-level declaration
  /// around the attribute is complete. Its text follows that declaration, at file scope.
  NEVERC_OPTIONAL NevercAnnotationCallback Callback;
  void *UserData;
  /// It stands on types, where a qualifier could, and is read from their `annotations`.
  NEVERC_OPTIONAL bool OnTypes;
} NevercAttributeDescriptor;

/// Plugin keywords and attributes.
NEVERC_TABLE(NevercParserAPI, PARSER, ast.PARSER, 1) {
  NevercTableHeader Header;

  /// Adds a keyword. The word stays an ordinary name in system headers, after `.` and `->`, and
  /// where its role needs parentheses and none follow.
  NEVERC_METHOD(keyword)
  NEVERC_REGISTERS
  NevercStatus (*RegisterKeyword)(NevercContext context, const NevercKeywordDescriptor *keyword);
  /// Adds an attribute. Its arguments can be any balanced tokens. Each use stays on its target as
  /// `annotate("NAME")` or `annotate("NAME(ARGUMENTS)")`, and so reaches the IR. One on a type
  /// stays as a `btf_type_tag` with that text.
  NEVERC_METHOD(_attribute)
  NEVERC_REGISTERS
  NevercStatus (*RegisterAttribute)(NevercContext context,
                                    const NevercAttributeDescriptor *attribute);
  /// The declaration or statement that an attribute is on. One on a type, and any other expansion,
  /// has none.
  NEVERC_PROPERTY(target)
  NevercStatus (*GetAttributeTarget)(NevercExpansion expansion,
                                     NEVERC_OPTIONAL NevercASTNode *target);
};

#endif
