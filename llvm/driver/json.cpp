#include "engine/json.h"
#include "driver/strings.h"

#include "llvm/Support/JSON.h"

using llvm::json::Value;

struct json_writer {
  struct Open {
    bool IsArray, IsMember;
  };

  std::string Text;
  llvm::raw_string_ostream Stream{Text};
  llvm::json::OStream Out{Stream, /*IndentSize=*/1};
  llvm::SmallVector<Open> Stack;

  void write(const char *Key, const Value &Item) {
    Key ? Out.attribute(Key, Item) : Out.value(Item);
  }

  void begin(const char *Key, bool IsArray) {
    if (Key)
      Out.attributeBegin(Key);
    IsArray ? Out.arrayBegin() : Out.objectBegin();
    Stack.push_back({IsArray, Key != nullptr});
  }
};

json_writer *engine_json_writer_new() {
  return new json_writer;
}

void engine_json_begin_object(json_writer *Self, const char *Key) {
  Self->begin(Key, /*IsArray=*/false);
}

void engine_json_begin_array(json_writer *Self, const char *Key) {
  Self->begin(Key, /*IsArray=*/true);
}

void engine_json_end(json_writer *Self, unsigned Count) {
  for (; Count > 0; --Count) {
    const json_writer::Open Last = Self->Stack.pop_back_val();
    Last.IsArray ? Self->Out.arrayEnd() : Self->Out.objectEnd();
    if (Last.IsMember)
      Self->Out.attributeEnd();
  }
}

void engine_json_write_string(json_writer *Self, const char *Key, const char *Text) {
  Self->write(Key, llvm::json::isUTF8(Text) ? Text : llvm::json::fixUTF8(Text));
}

void engine_json_write_integer(json_writer *Self, const char *Key, int64_t Number) {
  Self->write(Key, Number);
}

void engine_json_write_bool(json_writer *Self, const char *Key, bool Truth) {
  Self->write(Key, Truth);
}

char *engine_json_writer_finish(json_writer *Self) {
  char *Text = neverc::copyString(Self->Text += '\n');
  delete Self;
  return Text;
}

static const Value &unwrap(const json *Handle) {
  static const Value Null(nullptr);
  return Handle ? *reinterpret_cast<const Value *>(Handle) : Null;
}

json *engine_json_parse(const char *Text, size_t Size, char **Error) {
  llvm::Expected<Value> Root = llvm::json::parse({Text, Size});
  if (Root)
    return reinterpret_cast<json *>(new Value(std::move(*Root)));
  *Error = neverc::copyString(llvm::toString(Root.takeError()));
  return nullptr;
}

void engine_json_free(json *Root) {
  delete reinterpret_cast<Value *>(Root);
}

const json *engine_json_member(const json *Object, const char *Key) {
  const llvm::json::Object *Members = unwrap(Object).getAsObject();
  return Members ? reinterpret_cast<const json *>(Members->get(Key)) : nullptr;
}

const json *engine_json_item(const json *Array, size_t Index) {
  const llvm::json::Array *Items = unwrap(Array).getAsArray();
  return Items && Index < Items->size() ? reinterpret_cast<const json *>(&(*Items)[Index])
                                        : nullptr;
}

const char *engine_json_string(const json *Item, size_t *Size) {
  const llvm::StringRef Text = unwrap(Item).getAsString().value_or(llvm::StringRef());
  if (Size)
    *Size = Text.size();
  return Text.begin();
}

int64_t engine_json_integer(const json *Item) {
  return unwrap(Item).getAsInteger().value_or(-1);
}

bool engine_json_is_true(const json *Item) {
  return unwrap(Item).getAsBoolean().value_or(false);
}
