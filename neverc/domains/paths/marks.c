#include "domains/paths/marks.h"

#include "domains/ast/values.h"
#include "domains/paths/summaries.h"

enum { MAX_ORIGINS = 6, MAX_NAME_LENGTH = 120 };

taint_place place_of_value(path_value *value, const char *steps) {
  const char *name = place_name(value, BY_SYMBOL);
  if (!name)
    return (taint_place){};
  return (taint_place){*steps ? unique_text("%s%s", name, steps) : name, place_root(value)};
}

taint_place place_of_operand(call_operand operand) {
  return operand.value ? place_of_value(operand.value, operand.steps)
                       : (taint_place){unique_text("%s", operand.steps), NULL};
}

static const char *steps_of(taint_place place) {
  return place.name + strlen(place_name(place.root, BY_SYMBOL));
}

const char *place_as_shared(taint_place place) {
  const char *name = place.root
                         ? unique_text("%s%s", place_name(place.root, BY_ORIGIN), steps_of(place))
                         : place.name;
  return place_is_shared(name) && !strchr(name, '[') && strlen(name) <= MAX_NAME_LENGTH ? name
                                                                                        : NULL;
}

const taint *taint_join(const taint *one, const taint *other) {
  for (; other; other = other->rest) {
    const taint *each = one;
    size_t count = 0;
    for (; each && each->origin != other->origin; each = each->rest)
      count++;
    if (!each && count < MAX_ORIGINS)
      one = UNIQUE(taint, other->origin, one);
  }
  return one;
}

// The keys are sorted, so the last that fits is the longest.
static const taint_mark *covering_mark(facts_ref facts, const char *name) {
  const taint_mark *found = NULL;
  EACH_FACT (each, name ? facts : NULL)
    if (place_is_within(name, each->key))
      found = each->data;
  return found;
}

const taint *taint_at(facts_ref facts, taint_place place) {
  const taint_mark *mark = covering_mark(facts, place.name);
  if (mark)
    return mark->taint;
  const char *input = place.name && summaries_are_being_made() ? place_as_shared(place) : NULL;
  return input ? UNIQUE(taint, UNIQUE(taint_origin, .input = input), NULL) : NULL;
}

const taint *taint_within(facts_ref facts, taint_place place) {
  const taint *found = taint_at(facts, place);
  EACH_FACT (each, place.name ? facts : NULL)
    if (place_is_within(each->key, place.name))
      found = taint_join(found, ((const taint_mark *)each->data)->taint);
  return found;
}

// What these give is small, whatever goes in.
static bool is_bounded(const path_value *expression) {
  comparison relation;
  const char *operation = expression->operation;
  if (g_str_equal(operation, "%") || g_str_equal(operation, "&"))
    return expression->operands[1]->kind == VALUE_CONSTANT &&
           (uint64_t)expression->operands[1]->constant <= UINT16_MAX;
  return comparison_parse(operation, &relation) == strlen(operation);
}

const taint *taint_of_value(facts_ref facts, path_value *value) {
  if (value->kind != VALUE_EXPRESSION && value->kind != VALUE_LIST)
    return taint_within(facts, place_of_value(value, ""));
  const taint *found = NULL;
  bool is_list = value->kind == VALUE_LIST;
  // The distance between two pointers measures memory that exists.
  for (size_t i = 0; i < value->operand_count && (is_list || !is_bounded(value)); i++)
    if (is_list || !value->operands[i]->is_pointer)
      found = taint_join(found, taint_of_value(facts, value->operands[i]));
  return found;
}

const taint *taint_of_operand(const execution_path *path, call_operand operand) {
  if (!operand.value || *operand.steps)
    return taint_within(path->facts, place_of_operand(operand));
  const taint *found = taint_of_value(path->facts, operand.value);
  // The address of a variable that holds a tainted pointer, as in `strsep(&line, ",")`.
  path_value *held = operand.value->kind == VALUE_VARIABLE
                         ? engine_path_load(path->state, operand.value, NULL)
                         : NULL;
  return held && held->is_pointer ? taint_join(found, taint_of_value(path->facts, held)) : found;
}

static void put_mark(execution_path *path, taint_place place, const taint *given,
                     const path_value *number) {
  if (place.name && strlen(place.name) <= MAX_NAME_LENGTH)
    path_set(path, (fact){place.name, place.root, UNIQUE(taint_mark, given, number)});
}

// After an unknown call, a pointer in a field is read as a new symbol, so the field is marked too.
static taint_place place_through_field(taint_place place) {
  const path_value *root = place.root;
  if (!root || root->kind != VALUE_SYMBOL || !root->is_pointer || !root->base ||
      *place_name(root->base, BY_SYMBOL) == '%')
    return (taint_place){};
  return place_of_value(root->base, unique_text("*%s", steps_of(place)));
}

static void add_mark(execution_path *path, taint_place place, const taint *added) {
  const taint_mark *old = covering_mark(path->facts, place.name);
  const taint *joined = taint_join(old ? old->taint : NULL, added);
  if (added && (!old || joined != old->taint))
    put_mark(path, place, joined, NULL);
}

void marks_add(execution_path *path, taint_place place, const taint *added) {
  add_mark(path, place, added);
  add_mark(path, place_through_field(place), added);
}

static void remove_marks(execution_path *path, taint_place place) {
  EACH_FACT (each, place.name ? path->facts : NULL)
    if (place_is_within(each->key, place.name))
      path_set(path, (fact){.key = each->key});
}

void marks_set(execution_path *path, taint_place place, const taint *given) {
  const taint_place places[] = {place, place_through_field(place)};
  for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
    remove_marks(path, places[i]);
    if (given || taint_at(path->facts, places[i]))
      put_mark(path, places[i], given, NULL);
  }
}

static void copy_inner_marks(execution_path *path, facts_ref facts, taint_place from,
                             taint_place to) {
  EACH_FACT (each, from.name && to.name ? facts : NULL)
    if (each->key != from.name && place_is_within(each->key, from.name)) {
      const taint_mark *mark = each->data;
      put_mark(path,
               (taint_place){unique_text("%s%s", to.name, each->key + strlen(from.name)), to.root},
               mark->taint, mark->number);
    }
}

void marks_copy(execution_path *path, facts_ref facts, taint_place from, taint_place to) {
  marks_add(path, to, taint_at(facts, from));
  copy_inner_marks(path, facts, from, to);
}

void marks_clean_number(execution_path *path, path_value *value) {
  if (value->kind == VALUE_EXPRESSION)
    for (size_t i = 0; i < value->operand_count; i++)
      marks_clean_number(path, value->operands[i]);
  if (value->kind == VALUE_SYMBOL && taint_of_value(path->facts, value))
    put_mark(path, place_of_value(value, ""), NULL, NULL);
  EACH_FACT (each, path->facts)
    if (((const taint_mark *)each->data)->number == value)
      put_mark(path, (taint_place){each->key, each->subject}, NULL, NULL);
}

static bool is_indexed(const path_event *access) {
  const path_value *address = access->address;
  for (; address->kind == VALUE_FIELD; address = address->base)
    continue;
  return access->is_element || address->kind == VALUE_ELEMENT;
}

// A symbol that is read for the first time takes the marks of the memory that it comes from.
void marks_load(execution_path *path) {
  const path_event *load = path->event;
  path_value *value = load->value;
  if (value->kind != VALUE_SYMBOL || (!value->base && is_indexed(load)))
    return;
  taint_place loaded = place_of_value(value, "");
  taint_place content = place_of_value(load->address, "*");
  // The field of a struct that was passed or returned by value still names the original.
  if (!covering_mark(path->facts, content.name) && value->base &&
      load->address->kind == VALUE_FIELD)
    content = place_of_value(value->base, "*");
  const taint_mark *mark = covering_mark(path->facts, content.name);
  if (facts_find(path->facts, loaded.name))
    return;
  copy_inner_marks(path, path->facts, content, loaded);
  if (!mark)
    return;
  put_mark(path, loaded, mark->taint, NULL);
  if (mark->taint && !value->is_pointer && !is_indexed(load))
    put_mark(path, content, mark->taint, value);
}

void marks_store(execution_path *path) {
  const path_event *store = path->event;
  facts_ref before = path->facts;
  path_value *value = store->value;
  bool is_whole = type_flag(store->type, AST_IS_RECORD) || type_flag(store->type, AST_IS_ARRAY);
  taint_place content = place_of_value(store->address, is_whole ? "" : "*");
  const taint *stored = taint_of_value(before, value);
  if (store->is_element && store->address->kind != VALUE_ELEMENT && value->kind == VALUE_CONSTANT &&
      !value->constant && !value->is_pointer && type_value(store->type, AST_SIZE).number == 1) {
    marks_set(path, place_of_value(store->address, ""), NULL);
    return;
  }
  // One element does not speak for the others.
  bool is_one_of_many = is_indexed(store) && (store->address->kind != VALUE_SYMBOL ||
                                              type_value(store->type, AST_SIZE).number == 1);
  if (is_one_of_many) {
    marks_add(path, is_whole || value->is_pointer ? content : place_of_value(store->address, ""),
              stored);
    return;
  }
  remove_marks(path, content);
  const taint_mark *outer = covering_mark(path->facts, content.name);
  if (outer && outer->taint)
    put_mark(path, content, NULL, NULL);
  // The analyser itself remembers what a local variable and the fields of a new struct hold.
  bool is_remembered = store->address->kind == VALUE_VARIABLE && *content.name != '@' && !is_whole;
  if (is_remembered || (value->kind == VALUE_LIST && type_flag(store->type, AST_IS_RECORD)))
    return;
  if (value->is_pointer || value->kind == VALUE_COPY)
    marks_copy(path, before, place_of_value(value, ""), content);
  else if (stored)
    put_mark(path, content, stored, value);
}

void marks_sweep(execution_path *path) {
  EACH_FACT (each, path->facts)
    if (each->subject && each->subject->kind == VALUE_SYMBOL &&
        engine_path_is_dead(each->subject) &&
        !(summaries_are_being_made() && place_as_shared((taint_place){each->key, each->subject})))
      path_set(path, (fact){.key = each->key});
}
