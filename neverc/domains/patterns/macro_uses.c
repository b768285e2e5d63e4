#include "domains/patterns/macro_uses.h"

#include "domains/ast/walk.h"
#include "domains/patterns/words.h"
#include "engine/written.h"

const char *tokens_of(raw_range characters) {
  source_position at = engine_source_position_of(characters.begin);
  const char *start = at.text + at.offset;
  return tokens_joined(start, start + (characters.end - characters.begin), at.text + at.size);
}

static void note_use(void *data, raw_range characters) {
  source_position at = engine_source_position_of(characters.begin);
  lexeme name = token_from(at.text + at.offset, at.text + at.size);
  list_add((macro_use_list *)data,
           (macro_use){result_text(name.start, name.end - name.start), characters});
}

macro_use_list macro_uses_of(const ast_node *node) {
  macro_use_list uses = {};
  if (ast_category_of(node) == AST_STMT &&
      engine_source_has(engine_ast_own_token(node), SOURCE_IN_MACRO)) {
    raw_range tokens = node_value(node, AST_RANGE).range;
    engine_source_macro_uses(tokens.begin, tokens.end, note_use, &uses);
  }
  return uses;
}

macro_use_list macro_uses_heading(const ast_node *statement) {
  macro_use_list uses = {};
  engine_source_macro_uses(engine_ast_own_token(statement), 0, note_use, &uses);
  return uses;
}

static bool gives(raw_range characters, const code *argument) {
  return characters.begin == argument->argument.begin && characters.end == argument->argument.end;
}

static void offer(code_list *parts, raw_range characters, ast_node *node) {
  for (size_t i = 1; i < parts->count; i++)
    if (!parts->items[i].node && gives(characters, &parts->items[i]))
      parts->items[i] = (code){CODE_NODE, node, .argument = characters};
}

static bool offer_node(void *parts, ast_node *node) {
  if (ast_category_of(node) != AST_STMT ||
      !engine_source_has(engine_ast_own_token(node), SOURCE_IN_MACRO_ARGUMENT))
    return true;
  offer(parts, engine_source_written_characters(node_value(node, AST_RANGE).range), node);
  macro_use_list uses = macro_uses_of(node);
  for (size_t i = 0; i < uses.count; i++)
    offer(parts, uses.items[i].characters, node);
  const code_list *all = parts;
  for (size_t i = 1; i < all->count; i++)
    if (!all->items[i].node)
      return true;
  return false;
}

code_list macro_use_as_call(macro_use use, ast_node *node) {
  code_list parts = {};
  source_position at = engine_source_position_of(use.characters.begin);
  const char *end = at.text + at.size, *stop = at.text + (use.characters.end - at.start);
  lexeme last = token_from(token_from(at.text + at.offset, end).end, end);
  if (last.start >= stop)
    return parts;
  list_add(&parts, (code){CODE_TEXT, .text = use.name});
  lexeme first = token_from(last.end, end);
  unsigned depth = 1;
  for (lexeme each = first; each.start < stop; last = each, each = token_from(each.end, end)) {
    depth += lexeme_is(each, "(") - lexeme_is(each, ")");
    if (depth > 1 || (depth == 1 && !lexeme_is(each, ",")))
      continue;
    raw_range argument = {at.start + (first.start - at.text),
                          .end = at.start + (MAX(last.end, first.start) - at.text)};
    if (depth == 1 || parts.count > 1 || argument.begin != argument.end)
      list_add(&parts, (code){CODE_TEXT, .text = tokens_of(argument), .argument = argument});
    first = token_from(each.end, end);
  }
  node_walk(node, true, offer_node, &parts);
  return parts;
}
