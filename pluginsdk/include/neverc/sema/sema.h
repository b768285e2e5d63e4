// Looking up names and layouts, supplying what is missing, and editing the checked tree.
//
// New code is given as C text, which the compiler parses and checks as it does the user's. The text
// sees the names of file scope, and no macros. In it `$0`, `$1`... stand for the operands that
// follow: an expression, a statement, a declaration (a use of it), a type, a number or a string.
#ifndef NEVERC_SEMA_SEMA_H
#define NEVERC_SEMA_SEMA_H

#include "neverc/ast/ast.h"
#include "neverc/sema/paths.h"

/// A transaction on the declaration that is about to go to code generation.
NEVERC_HANDLE(NevercASTBuilder, ASTBuilder, EDITION);

NEVERC_LIST(NevercBitOffsetList, uint64_t);

/// A callback that edits each node of some kinds.
typedef struct NevercASTEditorDescriptor {
  size_t StructSize;
  /// Such as "BinaryOperator". A base class, such as "Expr", takes in all its kinds.
  NevercStringList Kinds;
  NevercASTNodeCallback Callback;
  /// Also edits what system headers declare.
  NEVERC_OPTIONAL bool SystemHeaders;
  void *UserData;
} NevercASTEditorDescriptor;

/// Lookup, layout, building checked nodes, replacing nodes, and path checkers.
NEVERC_TABLE(NevercSemaAPI, SEMA, sema.SEMA, 1) {
  NevercTableHeader Header;

  // Lookup. It sees what is in scope where the parser stands, and afterwards all of file scope.

  /// The latest declaration of a function, variable, typedef or enumerator, or of a tag such as
  /// "struct point".
  NEVERC_METHOD(lookup)
  NevercStatus (*Lookup)(NevercScope scope, const char *name,
                         NEVERC_OPTIONAL NevercASTNode *declaration);
  /// A type by its name, such as "unsigned long", "size_t" or "const struct point *".
  NEVERC_METHOD(lookup_type)
  NevercStatus (*LookupType)(NevercScope scope, const char *name, NevercCType *type);
  /// A pointer to the type.
  NEVERC_METHOD(pointer)
  NevercStatus (*MakePointerType)(NevercCType type, NevercCType *pointer);
  /// An array of the type.
  NEVERC_METHOD(array)
  NevercStatus (*MakeArrayType)(NevercCType type, uint64_t length, NevercCType *array);
  /// The type of a function that returns the type.
  NEVERC_METHOD(function)
  NevercStatus (*MakeFunctionType)(NevercCType type, NEVERC_OPTIONAL NevercCTypeList parameters,
                                   NEVERC_OPTIONAL bool variadic, NevercCType *function);
  /// Whether C lets the two be declarations of one thing.
  NEVERC_METHOD(is_compatible)
  NevercStatus (*IsCompatibleType)(NevercCType type, NevercCType other, bool *result);

  // Layout.

  /// `sizeof` the type.
  NEVERC_PROPERTY(size)
  NevercStatus (*GetTypeSize)(NevercCType type, uint64_t *bytes);
  /// `alignof` the type.
  NEVERC_PROPERTY(alignment)
  NevercStatus (*GetTypeAlignment)(NevercCType type, uint64_t *bytes);
  /// Where a field starts in its struct or union, in bits.
  NEVERC_PROPERTY(bit_offset)
  NevercStatus (*GetFieldOffset)(NevercASTNode field, uint64_t *bits);
  /// The bits that a field takes up. A flexible array takes none.
  NEVERC_PROPERTY(bit_width)
  NevercStatus (*GetFieldWidth)(NevercASTNode field, uint64_t *bits);
  /// Provides `sema.record_layout`: each field's offset in bits, in the order of declaration, and
  /// the record's size and alignment in bytes. Fields stay aligned, though a lower `alignment`
  /// packs plain ones of up to 8 bytes, as `#pragma pack` does.
  NEVERC_METHOD(set_layout)
  NEVERC_EDITS
  NevercStatus (*SetLayout)(NevercFrame frame, NevercBitOffsetList bit_offsets, uint64_t size,
                            uint64_t alignment);

  // Supplied names. What is supplied is declared at file scope, so each name is asked for once.

  /// The identifier that nothing declares.
  NEVERC_PROPERTY(unknown_name)
  NevercStatus (*GetUnknownName)(NevercFrame frame, const char **name);
  /// Where it is used.
  NEVERC_PROPERTY(unknown_location)
  NevercStatus (*GetUnknownLocation)(NevercFrame frame, NevercSourceLocation *location);
  /// Makes the name a typedef.
  NEVERC_METHOD(supply_type)
  NEVERC_EDITS
  NevercStatus (*SupplyType)(NevercFrame frame, NevercCType type);
  /// Makes the name an integer constant.
  NEVERC_METHOD(supply_constant)
  NEVERC_EDITS
  NevercStatus (*SupplyConstant)(NevercFrame frame, int64_t value);
  /// Makes the name an external function or variable, which the linker knows as `symbol` if given.
  NEVERC_METHOD(supply_external)
  NEVERC_EDITS
  NevercStatus (*SupplyExternal)(NevercFrame frame, NevercCType type,
                                 NEVERC_OPTIONAL const char *symbol);
  /// Makes the name a static function. `definition` is its C text, which is compiled after the
  /// top-level declaration that uses it.
  NEVERC_METHOD(supply_function)
  NEVERC_EDITS
  NevercStatus (*SupplyFunction)(NevercFrame frame, NevercCType type, const char *definition);

  // Edits. They apply to the top-level declaration that the phase is about, or is a part of.

  /// Calls back for each node of some kinds, children first, just before code generation. It leaves
  /// out statements and expressions that are not replaceable.
  NEVERC_METHOD(ast_editor)
  NEVERC_REGISTERS
  NevercStatus (*RegisterEditor)(NevercContext context, const NevercASTEditorDescriptor *editor);
  /// Adds declarations at file scope, and gives them. They are no part of a transaction, and an
  /// error in them fails the compile.
  NEVERC_METHOD(declare)
  NEVERC_EDITS
  NEVERC_BLOCKS
  NevercStatus (*Declare)(NevercFrame frame, const char *text,
                          NEVERC_SPREAD NevercVariantList operands,
                          NevercASTNodeList *declarations);
  /// Whether a builder could replace it now. What the compiler must know before the program runs
  /// is not replaceable: case labels, static initialisers, array sizes, `sizeof` operands...
  NEVERC_PROPERTY(is_replaceable)
  NevercStatus (*IsReplaceable)(NevercASTNode node, bool *result);
  /// Begins a transaction. Errors in its new code point at this node.
  NEVERC_METHOD(edit)
  NEVERC_EDITS
  NevercStatus (*BeginEdit)(NevercASTNode node, NevercASTBuilder *builder);
  /// Checks that variables, labels, `break` and `case` still belong where they stand, and keeps the
  /// edits. If they do not, it undoes the edits and fails.
  NEVERC_METHOD(commit)
  NevercStatus (*Commit)(NevercASTBuilder builder);
  /// Undoes the edits.
  NEVERC_METHOD(rollback)
  NevercStatus (*Rollback)(NevercASTBuilder builder);
  /// Builds an expression, such as `"checked_div($0, $1)"`. An operand that ends up in two places
  /// is evaluated in both, and cannot be edited further.
  NEVERC_METHOD(expression)
  NEVERC_BLOCKS
  NevercStatus (*BuildExpression)(NevercASTBuilder builder, const char *text,
                                  NEVERC_SPREAD NevercVariantList operands,
                                  NevercASTNode *expression);
  /// Builds any number of statements and declarations, such as `"if (!$0) return -1;"`. They are
  /// the children of the result, and join the block in which it is placed.
  NEVERC_METHOD(statements)
  NEVERC_BLOCKS
  NevercStatus (*BuildStatements)(NevercASTBuilder builder, const char *text,
                                  NEVERC_SPREAD NevercVariantList operands,
                                  NevercASTNode *statements);
  /// Puts `replacement` in the place of `old`, which can be one of its operands. Where a value is
  /// needed, it is converted to the old one's type as if by assignment.
  NEVERC_METHOD(replace)
  NevercStatus (*Replace)(NevercASTBuilder builder, NevercASTNode old, NevercASTNode replacement);
  /// Runs `code` before a statement. Before a function's body, that is on entry.
  NEVERC_METHOD(insert_before)
  NevercStatus (*InsertBefore)(NevercASTBuilder builder, NevercASTNode statement,
                               NevercASTNode code);
  /// Runs `code` after a statement, unless that jumps away.
  NEVERC_METHOD(insert_after)
  NevercStatus (*InsertAfter)(NevercASTBuilder builder, NevercASTNode statement,
                              NevercASTNode code);
  /// Takes out a statement.
  NEVERC_METHOD(erase)
  NevercStatus (*Erase)(NevercASTBuilder builder, NevercASTNode statement);
  /// Gives a function or variable a GNU attribute with numbers and strings as its arguments, such
  /// as `"section", ".fast"`. Attributes that would change a type or a call are refused.
  NEVERC_METHOD(add_attribute)
  NevercStatus (*AddAttribute)(NevercASTBuilder builder, NevercASTNode declaration,
                               const char *name, NEVERC_SPREAD NevercVariantList arguments);

  // What a binding to another language has to know.

  /// The bytes that a field is aligned to: those of its type, after the attributes of the field and
  /// its record, `#pragma pack` and `-fpack-struct`. A provided layout may pack it further.
  NEVERC_PROPERTY(alignment)
  NevercStatus (*GetFieldAlignment)(NevercASTNode field, uint64_t *bytes);
  /// The linker's name for a function or variable that has linkage. An `asm` label,
  /// `#pragma redefine_extname` and `overloadable` make it differ from `name`.
  NEVERC_PROPERTY(symbol_name)
  NevercStatus (*GetSymbolName)(NevercASTNode declaration, NEVERC_OPTIONAL const char **name);
  /// How a function of this type is called: "cdecl" as usual, or "ms_abi", "preserve_most"...
  NEVERC_PROPERTY(calling_convention)
  NevercStatus (*GetCallingConvention)(NevercCType type, const char **convention);
  /// The checked expression that a macro stands for, once the whole unit has been checked. Ask it
  /// for `evaluate()` or `type`; it is no part of the tree. There is none if the macro takes
  /// arguments, is no expression, has braces, or uses a macro without a fixed text, such as
  /// `__LINE__` or a plugin's.
  NEVERC_METHOD(macro_expression)
  NevercStatus (*GetMacroExpression)(NevercScope scope, const char *name,
                                     NEVERC_OPTIONAL NevercASTNode *expression);

  /// Calls back for events on the paths through each function, once the unit has been checked.
  NEVERC_METHOD(on_path)
  NEVERC_REGISTERS
  NevercStatus (*RegisterPathCallback)(NevercContext context,
                                       const NevercPathCallbackDescriptor *callback);
  /// Checks that what is acquired is released on every path.
  NEVERC_METHOD(protocol)
  NEVERC_REGISTERS
  NevercStatus (*RegisterProtocol)(NevercContext context, const NevercProtocolDescriptor *protocol);
  /// Reports at each sink that data from a source can reach.
  NEVERC_METHOD(taint)
  NEVERC_REGISTERS
  NevercStatus (*RegisterTaint)(NevercContext context, const NevercTaintDescriptor *taint);

  /// What has happened, such as "before_call".
  NEVERC_PROPERTY(event)
  NevercStatus (*GetPathEvent)(NevercExecutionPath path, NevercName *event);
  /// Where it has happened. At the end of a function without a `return`, this is the body.
  NEVERC_PROPERTY(node)
  NevercStatus (*GetPathNode)(NevercExecutionPath path, NevercASTNode *node);
  /// The function that the path is in.
  NEVERC_PROPERTY(function)
  NevercStatus (*GetPathFunction)(NevercExecutionPath path, NevercASTNode *function);
  /// How many calls the path has gone into, and not left.
  NEVERC_PROPERTY(depth)
  NevercStatus (*GetPathDepth)(NevercExecutionPath path, uint32_t *depth);
  /// The function that is called, also through a pointer, if that is known.
  NEVERC_PROPERTY(callee)
  NevercStatus (*GetPathCallee)(NevercExecutionPath path, NEVERC_OPTIONAL NevercASTNode *callee);
  /// The arguments of a call, or of the function that starts.
  NEVERC_PROPERTY(arguments)
  NevercStatus (*GetPathArguments)(NevercExecutionPath path, NevercSymbolicValueList *arguments);
  /// What a call has given, what is returned, loaded or stored, or what has died or escaped.
  NEVERC_PROPERTY(value)
  NevercStatus (*GetPathValue)(NevercExecutionPath path,
                               NEVERC_OPTIONAL NevercSymbolicValue *value);
  /// The address of a load or store.
  NEVERC_PROPERTY(address)
  NevercStatus (*GetPathAddress)(NevercExecutionPath path,
                                 NEVERC_OPTIONAL NevercSymbolicValue *address);
  /// The event and its line.
  NEVERC_METHOD(__str__)
  NevercStatus (*PrintPath)(NevercExecutionPath path, const char **text);

  /// What the state has for a symbolic value or a string, if anything.
  NEVERC_METHOD(_get)
  NevercStatus (*GetPathState)(NevercExecutionPath path, NevercVariant key, NevercVariant *value);
  /// Gives the key a bool, a number, a text, a symbolic value or a node, or with no value removes
  /// it. A value of the kind "unknown" is never kept as a key.
  NEVERC_METHOD(_set)
  NevercStatus (*SetPathState)(NevercExecutionPath path, NevercVariant key, NevercVariant value);
  /// The keys of the state: strings in order, then values from the oldest.
  NEVERC_PROPERTY(_keys)
  NevercStatus (*GetPathKeys)(NevercExecutionPath path, NevercVariantList *keys);

  /// The value of a variable that is still needed, or of an operand of the current statement.
  NEVERC_METHOD(value_of)
  NevercStatus (*GetValueOfNode)(NevercExecutionPath path, NevercASTNode node,
                                 NevercSymbolicValue *value);
  /// What is stored at an address, as the type or else as what it is known to hold.
  NEVERC_METHOD(load)
  NevercStatus (*LoadValue)(NevercExecutionPath path, NevercSymbolicValue address,
                            NEVERC_OPTIONAL NevercCType type, NevercSymbolicValue *value);
  /// Whether the value can compare thus, such as by "==" or "<", with an integer or another value.
  NEVERC_METHOD(can_be)
  NevercStatus (*CanValueBe)(NevercExecutionPath path, NevercSymbolicValue value,
                             const char *relation, NevercVariant other, bool *result);
  /// Whether it is known to compare thus.
  NEVERC_METHOD(must_be)
  NevercStatus (*MustValueBe)(NevercExecutionPath path, NevercSymbolicValue value,
                              const char *relation, NevercVariant other, bool *result);
  /// The least and the greatest that an integer can be. Other values have neither.
  NEVERC_METHOD(bounds)
  NevercStatus (*GetValueBounds)(NevercExecutionPath path, NevercSymbolicValue value,
                                 NEVERC_OPTIONAL NevercInteger *least,
                                 NEVERC_OPTIONAL NevercInteger *most);

  /// Narrows the path to where the comparison holds. If that is nowhere, it ends the path.
  NEVERC_METHOD(assume)
  NevercStatus (*AssumeOnPath)(NevercExecutionPath path, NevercSymbolicValue value,
                               const char *relation, NevercVariant other, bool *goes_on);
  /// Splits the path into where the comparison holds, which is this path, and where it does not.
  /// A way that is impossible is null.
  NEVERC_METHOD(split)
  NevercStatus (*SplitPath)(NevercExecutionPath path, NevercSymbolicValue value,
                            const char *relation, NevercVariant other,
                            NEVERC_OPTIONAL NevercExecutionPath *if_true,
                            NEVERC_OPTIONAL NevercExecutionPath *if_false);
  /// A copy that goes on as well, for when something can turn out in several ways.
  NEVERC_METHOD(fork)
  NevercStatus (*ForkPath)(NevercExecutionPath path, NevercExecutionPath *fork);
  /// Ends the path, for this plugin alone.
  NEVERC_METHOD(stop)
  NevercStatus (*StopPath)(NevercExecutionPath path);

  /// Adds a step to later reports: to all, or to those about one value or string.
  NEVERC_METHOD(note)
  NevercStatus (*AddPathNote)(NevercExecutionPath path, const char *message,
                              NEVERC_OPTIONAL NevercVariant about);
  /// Warns at `at`, or else at the event, with the steps that lead there. Of the paths that give
  /// the same message at one place, only the first is shown.
  NEVERC_METHOD(report)
  NevercStatus (*ReportOnPath)(NevercExecutionPath path, const char *message,
                               NEVERC_OPTIONAL const char *rule, NEVERC_OPTIONAL NevercHandle at,
                               NEVERC_OPTIONAL NevercVariant about);

  /// "constant", "symbol" or "expression"; the address of a "variable", "function", "field",
  /// "element" or of "unnamed" memory; a struct's "copy" or initialiser "list"; or "unknown".
  NEVERC_PROPERTY(kind)
  NevercStatus (*GetValueKind)(NevercSymbolicValue value, NevercName *kind);
  /// The variable, function or field whose address it is.
  NEVERC_PROPERTY(declaration)
  NevercStatus (*GetValueDeclaration)(NevercSymbolicValue value,
                                      NEVERC_OPTIONAL NevercASTNode *declaration);
  /// The address that a field or element is in, or that a symbol or copy was read from. An array's
  /// first element has the array's own address.
  NEVERC_PROPERTY(base)
  NevercStatus (*GetValueBase)(NevercSymbolicValue value,
                               NEVERC_OPTIONAL NevercSymbolicValue *base);
  /// The parts of an expression or list, or an element's index.
  NEVERC_PROPERTY(operands)
  NevercStatus (*GetValueOperands)(NevercSymbolicValue value, NevercSymbolicValueList *operands);
  /// As C would write it, with `?` for what has no name.
  NEVERC_METHOD(__str__)
  NevercStatus (*PrintValue)(NevercSymbolicValue value, const char **text);

  // More edits.

  /// A copy of a statement or expression, to put elsewhere. It has its own labels and automatic
  /// variables, and shares static ones. Other names, and a `break` or `continue` whose loop is not
  /// copied, keep their meaning; the commit fails where they cannot.
  NEVERC_METHOD(clone)
  NevercStatus (*Clone)(NevercASTBuilder builder, NevercASTNode code, NevercASTNode *clone);
  /// Gives a variable the initialiser that would follow its `=`, such as `"{.size = $0}"`, in place
  /// of any that it has. As in C, a jump past the declaration skips it.
  NEVERC_METHOD(set_initializer)
  NEVERC_BLOCKS
  NevercStatus (*SetInitializer)(NevercASTBuilder builder, NevercASTNode variable, const char *text,
                                 NEVERC_SPREAD NevercVariantList operands);
  /// Takes each "cleanup", "annotate" or "uninitialized" attribute off an automatic variable.
  NEVERC_METHOD(remove_attribute)
  NevercStatus (*RemoveAttribute)(NevercASTBuilder builder, NevercASTNode variable,
                                  const char *name);
  /// Whether it is a block that only holds the statements of an edit together. They belong to the
  /// block around it, which takes them in once all plugins have edited the declaration.
  NEVERC_PROPERTY(is_group)
  NevercStatus (*IsGroup)(NevercASTNode node, bool *result);
};

#endif
