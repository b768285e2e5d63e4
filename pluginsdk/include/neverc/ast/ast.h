// The syntax tree: every declaration, statement, expression, attribute and type of C.
//
// Kinds are the names of Clang's classes, such as "CallExpr". Every node answers every property.
// Where its kind has no such thing, an optional result is empty, a list has no items and a flag is
// false. Only a property that always has a value, such as `left`, is an error on other kinds.
//
// The properties of a type look through typedefs, parentheses and attributes, except `kind`,
// `desugared` and `declaration`.
#ifndef NEVERC_AST_AST_H
#define NEVERC_AST_AST_H

#include "neverc/ast/handles.h"

/// One step of a designated initialiser: `.field`, `[first]` or `[first ... last]`.
typedef struct NevercASTDesignator {
  NEVERC_OPTIONAL NevercASTNode Field;
  NEVERC_OPTIONAL NevercASTNode First;
  NEVERC_OPTIONAL NevercASTNode Last;
  /// The field's name, or else the opening bracket.
  NEVERC_OPTIONAL NevercSourceLocation Location;
} NevercASTDesignator;
NEVERC_LIST(NevercASTDesignatorList, NevercASTDesignator);

/// One choice of a `_Generic`.
typedef struct NevercASTAssociation {
  /// None for `default`.
  NEVERC_OPTIONAL NevercCType Type;
  NevercASTNode Expression;
} NevercASTAssociation;
NEVERC_LIST(NevercASTAssociationList, NevercASTAssociation);

/// One input or output of an `asm` statement.
typedef struct NevercASTAsmOperand {
  NevercText Constraint;
  NevercASTNode Expression;
} NevercASTAsmOperand;
NEVERC_LIST(NevercASTAsmOperandList, NevercASTAsmOperand);

/// The name of a typedef, struct, union or enum, where a type is written with it.
typedef struct NevercASTTypeReference {
  NevercASTNode Declaration;
  NevercSourceLocation Location;
} NevercASTTypeReference;
NEVERC_LIST(NevercASTTypeReferenceList, NevercASTTypeReference);

/// A callback for one node.
typedef NevercStatus (*NevercASTNodeCallback)(void *user_data, NevercFrame frame,
                                              NevercASTNode node);

/// A callback for each node of some kinds.
typedef struct NevercASTVisitorDescriptor {
  size_t StructSize;
  /// Such as "CallExpr". A base class, such as "CastExpr" or "Decl", takes in all its kinds.
  NevercStringList Kinds;
  NevercASTNodeCallback Callback;
  /// Also visits what system headers declare.
  NEVERC_OPTIONAL bool SystemHeaders;
  void *UserData;
  /// Leaves out the nodes that come from macros' bodies.
  NEVERC_OPTIONAL bool AsWritten;
} NevercASTVisitorDescriptor;

/// Every C declaration, statement, expression, type and attribute, with its properties.
NEVERC_TABLE(NevercASTAPI, AST, ast.AST, 1) {
  NevercTableHeader Header;

  /// Calls back for each node of some kinds, in source order, once the unit has been checked.
  NEVERC_METHOD(ast_visitor)
  NEVERC_REGISTERS
  NevercStatus (*RegisterVisitor)(NevercContext context, const NevercASTVisitorDescriptor *visitor);
  /// The translation unit. It is complete from the end of `sema.analyze` to the end of the task.
  /// For a file that is not C, this fails.
  NEVERC_PROPERTY(unit)
  NevercStatus (*GetUnit)(NevercScope scope, NevercASTNode *unit);
  /// The node that the phase is about.
  NEVERC_PROPERTY(node)
  NevercStatus (*GetFrameNode)(NevercFrame frame, NevercASTNode *node);

  // The shape of the tree.

  /// The name of its class in Clang.
  NEVERC_PROPERTY(kind)
  NevercStatus (*GetKind)(NevercASTNode node, NevercName *kind);
  /// Whether it has one of these kinds or base classes.
  NEVERC_METHOD(is_a)
  NevercStatus (*IsA)(NevercASTNode node, NEVERC_SPREAD NevercStringList kinds, bool *result);
  /// The nodes directly below it: the expressions in its written type, its parts in source order,
  /// then its attributes. An initialiser list has its items as they were written. Declarations
  /// that the compiler adds to the unit by itself are left out.
  NEVERC_PROPERTY(children)
  NevercStatus (*GetChildren)(NevercASTNode node, NevercASTNodeList *children);
  /// The node and all below it, parents first. `kinds` keeps only those kinds or base classes.
  NEVERC_METHOD(walk)
  NevercStatus (*Walk)(NevercASTNode node, NEVERC_OPTIONAL NevercStringList kinds,
                       NEVERC_DEFAULT(1) bool system_headers, NevercASTNodeList *nodes);

  // Its place in the source.

  /// Where a diagnostic points: at a declaration's name, an operator, or else the first token.
  /// What the compiler made up itself is in the file "<built-in>".
  NEVERC_PROPERTY(location)
  NevercStatus (*GetLocation)(NevercASTNode node, NevercSourceLocation *location);
  /// From its first token to its last. That takes in the `;` of a statement that is no expression.
  NEVERC_PROPERTY(range)
  NevercStatus (*GetRange)(NevercASTNode node, NevercSourceRange *range);
  /// Its text as written. Where no text gives exactly this node, as in a macro's body, its `code`.
  NEVERC_PROPERTY(text)
  NevercStatus (*GetText)(NevercASTNode node, NevercText *text);
  /// The same text.
  NEVERC_METHOD(__str__)
  NevercStatus (*PrintNode)(NevercASTNode node, NevercText *text);
  /// C text printed from the tree, with macros expanded and edits applied.
  NEVERC_PROPERTY(code)
  NevercStatus (*GetCode)(NevercASTNode node, NevercText *code);
  /// Whether the compiler added it, as it does with conversions and inherited attributes.
  NEVERC_PROPERTY(is_implicit)
  NevercStatus (*IsImplicit)(NevercASTNode node, bool *result);
  /// Whether the compiler has reported an error in this declaration or expression.
  NEVERC_PROPERTY(is_invalid)
  NevercStatus (*IsInvalid)(NevercASTNode node, bool *result);

  // Names and types.

  /// What it declares or refers to by name: a variable, member, label, attribute, atomic builtin...
  NEVERC_PROPERTY(name)
  NevercStatus (*GetName)(NevercASTNode node, NEVERC_OPTIONAL const char **name);
  /// The type of an expression, variable, field or function, or the type that is being declared.
  NEVERC_PROPERTY(type)
  NevercStatus (*GetType)(NevercASTNode node, NevercCType *type);
  /// The declaration that a name, member access, label or `goto` refers to.
  NEVERC_PROPERTY(declaration)
  NevercStatus (*GetDeclaration)(NevercASTNode node, NEVERC_OPTIONAL NevercASTNode *declaration);
  /// The types that are written in it: in a declaration, cast, `sizeof`, `va_arg` and the like.
  NEVERC_PROPERTY(written_types)
  NevercStatus (*GetWrittenTypes)(NevercASTNode node, NevercCTypeList *types);
  /// The children inside those types: array sizes, `typeof` operands and inner parameters.
  NEVERC_PROPERTY(type_children)
  NevercStatus (*GetTypeChildren)(NevercASTNode node, NevercASTNodeList *children);
  /// The names of typedefs, structs, unions and enums inside those types.
  NEVERC_PROPERTY(type_references)
  NevercStatus (*GetTypeReferences)(NevercASTNode node, NevercASTTypeReferenceList *references);

  // Declarations.

  /// The declaration of the same thing that defines it. For a label, its statement.
  NEVERC_PROPERTY(definition)
  NevercStatus (*GetDefinition)(NevercASTNode node, NEVERC_OPTIONAL NevercASTNode *definition);
  /// Whether it defines what it declares. A tentative definition counts.
  NEVERC_PROPERTY(is_definition)
  NevercStatus (*IsDefinition)(NevercASTNode node, bool *result);
  /// The first declaration of the same thing, by which to compare declarations.
  NEVERC_PROPERTY(first_declaration)
  NevercStatus (*GetFirstDeclaration)(NevercASTNode node, NevercASTNode *first);
  /// All declarations of the same thing, in source order.
  NEVERC_PROPERTY(redeclarations)
  NevercStatus (*GetRedeclarations)(NevercASTNode node, NevercASTNodeList *declarations);
  /// "static", "extern", "register" or "auto", as written.
  NEVERC_PROPERTY(storage_class)
  NevercStatus (*GetStorageClass)(NevercASTNode node, NEVERC_OPTIONAL NevercName *storage_class);
  /// A variable's "automatic", "static" or "thread".
  NEVERC_PROPERTY(storage_duration)
  NevercStatus (*GetStorageDuration)(NevercASTNode node, NEVERC_OPTIONAL NevercName *duration);
  /// A function's or variable's "external" or "internal".
  NEVERC_PROPERTY(linkage)
  NevercStatus (*GetLinkage)(NevercASTNode node, NEVERC_OPTIONAL NevercName *linkage);
  /// Whether a function is declared `inline`.
  NEVERC_PROPERTY(is_inline)
  NevercStatus (*IsInline)(NevercASTNode node, bool *result);
  /// Whether a variable is `constexpr`.
  NEVERC_PROPERTY(is_constexpr)
  NevercStatus (*IsConstexpr)(NevercASTNode node, bool *result);
  /// Whether a function is declared never to return.
  NEVERC_PROPERTY(is_noreturn)
  NevercStatus (*IsNoReturn)(NevercASTNode node, bool *result);
  /// Whether a function is one that the compiler knows, such as `memcpy` or `__builtin_expect`.
  NEVERC_PROPERTY(is_builtin)
  NevercStatus (*IsBuiltin)(NevercASTNode node, bool *result);
  /// Whether anything has referred to the declaration so far.
  NEVERC_PROPERTY(is_referenced)
  NevercStatus (*IsReferenced)(NevercASTNode node, bool *result);
  /// A function's parameters.
  NEVERC_PROPERTY(parameters)
  NevercStatus (*GetParameters)(NevercASTNode node, NevercASTNodeList *parameters);
  /// What a variable, enumerator, compound literal or designated initialiser is set to.
  NEVERC_PROPERTY(initializer)
  NevercStatus (*GetInitializer)(NevercASTNode node, NEVERC_OPTIONAL NevercASTNode *initializer);
  /// "struct", "union" or "enum".
  NEVERC_PROPERTY(tag)
  NevercStatus (*GetTag)(NevercASTNode node, NEVERC_OPTIONAL NevercName *tag);
  /// The typedef that names an unnamed struct, union or enum.
  NEVERC_PROPERTY(typedef_name)
  NevercStatus (*GetTypedefName)(NevercASTNode node, NEVERC_OPTIONAL const char **name);
  /// The fields of a struct or union, wherever it is defined.
  NEVERC_PROPERTY(fields)
  NevercStatus (*GetFields)(NevercASTNode node, NevercASTNodeList *fields);
  /// The constants of an enum, wherever it is defined.
  NEVERC_PROPERTY(enumerators)
  NevercStatus (*GetEnumerators)(NevercASTNode node, NevercASTNodeList *enumerators);
  /// Whether it is a struct or union, or the field for one, whose members belong to the outer one.
  NEVERC_PROPERTY(is_anonymous)
  NevercStatus (*IsAnonymous)(NevercASTNode node, bool *result);
  /// Whether a field is a bit-field.
  NEVERC_PROPERTY(is_bit_field)
  NevercStatus (*IsBitField)(NevercASTNode node, bool *result);
  /// What a typedef stands for, or the integer type of an enum.
  NEVERC_PROPERTY(underlying_type)
  NevercStatus (*GetUnderlyingType)(NevercASTNode node, NevercCType *type);
  /// The text of the doc comment on any of its declarations, without the comment marks.
  /// With `-fparse-all-comments` every comment counts.
  NEVERC_PROPERTY(comment)
  NevercStatus (*GetComment)(NevercASTNode node, NEVERC_OPTIONAL const char **comment);

  // Attributes.

  /// The attributes of a declaration or statement.
  NEVERC_PROPERTY(attributes)
  NevercStatus (*GetAttributes)(NevercASTNode node, NevercASTNodeList *attributes);
  /// Its first attribute of that name, such as "nonnull".
  NEVERC_METHOD(attribute)
  NevercStatus (*FindAttribute)(NevercASTNode node, const char *name,
                                NEVERC_OPTIONAL NevercASTNode *attribute);
  /// An attribute's arguments: numbers, strings, types and declarations, and a keyword in lower
  /// case. Expressions come last, each as its value if it is constant.
  NEVERC_PROPERTY(values)
  NevercStatus (*GetAttributeValues)(NevercASTNode node, NevercVariantList *values);

  // Statements.

  /// The statement that a function, loop, switch, label or statement expression governs.
  NEVERC_PROPERTY(body)
  NevercStatus (*GetBody)(NevercASTNode node, NEVERC_OPTIONAL NevercASTNode *body);
  /// What an `if`, loop, switch, `?:`, `_Generic` or static assertion tests.
  NEVERC_PROPERTY(condition)
  NevercStatus (*GetCondition)(NevercASTNode node, NEVERC_OPTIONAL NevercASTNode *condition);
  /// What an `if`, `?:` or `__builtin_choose_expr` does when its condition holds.
  NEVERC_PROPERTY(then_branch)
  NevercStatus (*GetThenBranch)(NevercASTNode node, NevercASTNode *branch);
  /// What it does otherwise.
  NEVERC_PROPERTY(else_branch)
  NevercStatus (*GetElseBranch)(NevercASTNode node, NEVERC_OPTIONAL NevercASTNode *branch);
  /// The first clause of a `for`.
  NEVERC_PROPERTY(init)
  NevercStatus (*GetInit)(NevercASTNode node, NEVERC_OPTIONAL NevercASTNode *init);
  /// The third clause of a `for`.
  NEVERC_PROPERTY(increment)
  NevercStatus (*GetIncrement)(NevercASTNode node, NEVERC_OPTIONAL NevercASTNode *increment);
  /// The `case` and `default` labels of a switch, in source order.
  NEVERC_PROPERTY(cases)
  NevercStatus (*GetCases)(NevercASTNode node, NevercASTNodeList *cases);
  /// The end of a GNU case range. Its start is `operand`.
  NEVERC_PROPERTY(upper_bound)
  NevercStatus (*GetUpperBound)(NevercASTNode node, NEVERC_OPTIONAL NevercASTNode *bound);
  /// Whether an `asm` statement is `volatile`.
  NEVERC_PROPERTY(is_volatile)
  NevercStatus (*IsVolatile)(NevercASTNode node, bool *result);
  /// The outputs of an `asm` statement. Its text is `value`.
  NEVERC_PROPERTY(outputs)
  NevercStatus (*GetAsmOutputs)(NevercASTNode node, NevercASTAsmOperandList *outputs);
  /// The inputs of an `asm` statement.
  NEVERC_PROPERTY(inputs)
  NevercStatus (*GetAsmInputs)(NevercASTNode node, NevercASTAsmOperandList *inputs);
  /// The clobbers of an `asm` statement.
  NEVERC_PROPERTY(clobbers)
  NevercStatus (*GetAsmClobbers)(NevercASTNode node, NevercStringList *clobbers);

  // Expressions.

  /// The value of a literal or enumerator, the text of an `asm` or a static assertion's message.
  NEVERC_PROPERTY(value)
  NevercStatus (*GetValue)(NevercASTNode node, NevercVariant *value);
  /// The bytes of a string literal, without the final zero, or of an `#embed`.
  NEVERC_PROPERTY(data)
  NevercStatus (*GetData)(NevercASTNode node, NevercBytes *data);
  /// A string or character literal's prefix: "L", "u8", "u" or "U".
  NEVERC_PROPERTY(prefix)
  NevercStatus (*GetPrefix)(NevercASTNode node, NEVERC_OPTIONAL NevercName *prefix);
  /// The operator as C spells it: "+", "<<=", "!", "sizeof", "alignof", "." or "->".
  NEVERC_PROPERTY(operator)
  NevercStatus (*GetOperator)(NevercASTNode node, NEVERC_OPTIONAL NevercName *spelling);
  /// Whether `++` or `--` follows its operand.
  NEVERC_PROPERTY(is_postfix)
  NevercStatus (*IsPostfix)(NevercASTNode node, bool *result);
  /// Whether it is `=` or a compound assignment.
  NEVERC_PROPERTY(is_assignment)
  NevercStatus (*IsAssignment)(NevercASTNode node, bool *result);
  /// The left side of a binary operator.
  NEVERC_PROPERTY(left)
  NevercStatus (*GetLeft)(NevercASTNode node, NevercASTNode *left);
  /// The right side of a binary operator.
  NEVERC_PROPERTY(right)
  NevercStatus (*GetRight)(NevercASTNode node, NevercASTNode *right);
  /// The expression of a unary operator, cast, parentheses, `sizeof`, `va_arg`, `return`, `case` or
  /// computed `goto`.
  NEVERC_PROPERTY(operand)
  NevercStatus (*GetOperand)(NevercASTNode node, NEVERC_OPTIONAL NevercASTNode *operand);
  /// The type in which a compound assignment computes.
  NEVERC_PROPERTY(computation_type)
  NevercStatus (*GetComputationType)(NevercASTNode node, NevercCType *type);
  /// What a cast does, in Clang's words: "IntegralCast", "LValueToRValue", "BitCast"...
  NEVERC_PROPERTY(cast_kind)
  NevercStatus (*GetCastKind)(NevercASTNode node, NEVERC_OPTIONAL NevercName *kind);
  /// The function that a call names. A call through a pointer has none.
  NEVERC_PROPERTY(callee)
  NevercStatus (*GetCallee)(NevercASTNode node, NEVERC_OPTIONAL NevercASTNode *function);
  /// The expression that a call, member access or subscript applies to.
  NEVERC_PROPERTY(base)
  NevercStatus (*GetBase)(NevercASTNode node, NevercASTNode *base);
  /// The integer of a subscript.
  NEVERC_PROPERTY(index)
  NevercStatus (*GetIndex)(NevercASTNode node, NevercASTNode *index);
  /// The arguments of a call or of a builtin, with their conversions.
  NEVERC_PROPERTY(arguments)
  NevercStatus (*GetArguments)(NevercASTNode node, NevercASTNodeList *arguments);
  /// The values of an initialiser list in the order of its fields or elements, with designators
  /// resolved. A gap is an "ImplicitValueInitExpr", and elements after the last value are left out.
  NEVERC_PROPERTY(initializers)
  NevercStatus (*GetInitializers)(NevercASTNode node, NevercASTNodeList *initializers);
  /// The member of a union that an initialiser list sets.
  NEVERC_PROPERTY(initialized_field)
  NevercStatus (*GetInitializedField)(NevercASTNode node, NEVERC_OPTIONAL NevercASTNode *field);
  /// The steps of a designated initialiser or of an `offsetof`.
  NEVERC_PROPERTY(designators)
  NevercStatus (*GetDesignators)(NevercASTNode node, NevercASTDesignatorList *designators);
  /// The choices of a `_Generic`.
  NEVERC_PROPERTY(associations)
  NevercStatus (*GetAssociations)(NevercASTNode node, NevercASTAssociationList *associations);
  /// The expression that a `_Generic` or `__builtin_choose_expr` picks.
  NEVERC_PROPERTY(selected)
  NevercStatus (*GetSelected)(NevercASTNode node, NevercASTNode *selected);
  /// The node without its parentheses and implicit conversions.
  NEVERC_PROPERTY(stripped)
  NevercStatus (*Strip)(NevercASTNode node, NevercASTNode *inner);
  /// The node without its parentheses and any casts.
  NEVERC_PROPERTY(uncast)
  NevercStatus (*StripCasts)(NevercASTNode node, NevercASTNode *inner);
  /// Whether an expression stands for an object.
  NEVERC_PROPERTY(is_lvalue)
  NevercStatus (*IsLValue)(NevercASTNode node, bool *result);
  /// Whether an expression is a null pointer constant, such as `0`, `NULL` or `nullptr`.
  NEVERC_PROPERTY(is_null)
  NevercStatus (*IsNull)(NevercASTNode node, bool *result);
  /// Whether evaluating an expression may change anything.
  NEVERC_PROPERTY(has_side_effects)
  NevercStatus (*HasSideEffects)(NevercASTNode node, bool *result);

  // Types.

  /// The name of its class in Clang, such as "PointerType" or "TypedefType".
  NEVERC_PROPERTY(kind)
  NevercStatus (*GetTypeKind)(NevercCType type, NevercName *kind);
  /// The type as C spells it.
  NEVERC_METHOD(__str__)
  NevercStatus (*PrintType)(NevercCType type, const char **text);
  /// A declaration of `name` with this type, such as "int (*name)[3]".
  NEVERC_METHOD(declarator)
  NevercStatus (*PrintDeclarator)(NevercCType type, const char *name, const char **text);
  /// The type without any typedef. Two types are the same if these are equal.
  NEVERC_PROPERTY(canonical)
  NevercStatus (*GetCanonicalType)(NevercCType type, NevercCType *canonical);
  /// The type with its outermost typedef, `typeof`, attribute or parentheses taken off.
  NEVERC_PROPERTY(desugared)
  NevercStatus (*GetDesugaredType)(NevercCType type, NevercCType *desugared);
  /// The type without its qualifiers.
  NEVERC_PROPERTY(unqualified)
  NevercStatus (*GetUnqualifiedType)(NevercCType type, NevercCType *unqualified);
  /// Those of "const", "volatile" and "restrict" that it has.
  NEVERC_PROPERTY(qualifiers)
  NevercStatus (*GetTypeQualifiers)(NevercCType type, NevercNameList *qualifiers);
  /// The typedef, struct, union or enum that it is written with.
  NEVERC_PROPERTY(declaration)
  NevercStatus (*GetTypeDeclaration)(NevercCType type, NEVERC_OPTIONAL NevercASTNode *declaration);
  /// The attributes that are a part of the type, such as `_Nonnull` or `btf_type_tag`.
  NEVERC_PROPERTY(attributes)
  NevercStatus (*GetTypeAttributes)(NevercCType type, NevercASTNodeList *attributes);
  /// What a pointer points to.
  NEVERC_PROPERTY(pointee)
  NevercStatus (*GetPointeeType)(NevercCType type, NevercCType *pointee);
  /// What an array, vector, matrix, complex or atomic type is made of.
  NEVERC_PROPERTY(element)
  NevercStatus (*GetElementType)(NevercCType type, NevercCType *element);
  /// The number of elements of a vector, or of an array of constant size.
  NEVERC_PROPERTY(length)
  NevercStatus (*GetTypeLength)(NevercCType type, uint64_t *length);
  /// What a function type returns.
  NEVERC_PROPERTY(return_type)
  NevercStatus (*GetReturnType)(NevercCType type, NevercCType *result);
  /// The types of a function type's parameters.
  NEVERC_PROPERTY(parameters)
  NevercStatus (*GetParameterTypes)(NevercCType type, NevercCTypeList *parameters);
  /// Whether a function type ends in `...`.
  NEVERC_PROPERTY(is_variadic)
  NevercStatus (*IsVariadicType)(NevercCType type, bool *result);
  /// Whether it is `void`.
  NEVERC_PROPERTY(is_void)
  NevercStatus (*IsVoidType)(NevercCType type, bool *result);
  /// Whether it is an integer type, which `bool`, characters and enums are too.
  NEVERC_PROPERTY(is_integer)
  NevercStatus (*IsIntegerType)(NevercCType type, bool *result);
  /// Whether it is a signed integer type.
  NEVERC_PROPERTY(is_signed)
  NevercStatus (*IsSignedType)(NevercCType type, bool *result);
  /// Whether it is a real floating type.
  NEVERC_PROPERTY(is_floating)
  NevercStatus (*IsFloatingType)(NevercCType type, bool *result);
  /// Whether it is a pointer.
  NEVERC_PROPERTY(is_pointer)
  NevercStatus (*IsPointerType)(NevercCType type, bool *result);
  /// Whether it is an array.
  NEVERC_PROPERTY(is_array)
  NevercStatus (*IsArrayType)(NevercCType type, bool *result);
  /// Whether it is a function type.
  NEVERC_PROPERTY(is_function)
  NevercStatus (*IsFunctionType)(NevercCType type, bool *result);
  /// Whether it is a struct or a union.
  NEVERC_PROPERTY(is_record)
  NevercStatus (*IsRecordType)(NevercCType type, bool *result);
  /// Whether it is an enum.
  NEVERC_PROPERTY(is_enum)
  NevercStatus (*IsEnumType)(NevercCType type, bool *result);
  /// Whether it is the type of an object whose size is a known constant.
  NEVERC_PROPERTY(has_size)
  NevercStatus (*IsSizedType)(NevercCType type, bool *result);
  /// Whether an array of variable length is a part of it.
  NEVERC_PROPERTY(is_variably_modified)
  NevercStatus (*IsVariablyModifiedType)(NevercCType type, bool *result);

  // Annotations of types.

  /// The texts of its plugin attributes, as "NAME" or "NAME(ARGUMENTS)", and of its `btf_type_tag`
  /// and `annotate_type` attributes.
  NEVERC_PROPERTY(annotations)
  NevercStatus (*GetTypeAnnotations)(NevercCType type, NevercStringList *annotations);
  /// The annotations of the object that an lvalue stands for, and of those that it is a part of, as
  /// with a qualifier. `typeof` an expression and `auto` give the type of a new object, with none.
  NEVERC_PROPERTY(object_annotations)
  NevercStatus (*GetObjectAnnotations)(NevercASTNode node, NevercStringList *annotations);
  /// Those of the object that an expression points to, before any implicit conversion.
  NEVERC_PROPERTY(pointee_annotations)
  NevercStatus (*GetPointeeAnnotations)(NevercASTNode node, NevercStringList *annotations);
  /// Those of the object that a pointer of this type points to. For `typeof` an expression, such as
  /// `&p->field`, they are that expression's.
  NEVERC_PROPERTY(pointee_annotations)
  NevercStatus (*GetTypePointeeAnnotations)(NevercCType type, NevercStringList *annotations);
};

#endif
