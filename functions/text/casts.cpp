#include "core/error.h"
#include "core/text/identifier.h"
#include "core/text/strings.h"
#include "core/text/utf8.h"
#include "functions/row_kernel.h"
#include "functions/text/families.h"

namespace sluice {
namespace {

using namespace types;

// Cuts and pads as an explicit cast does.
std::string_view convert_string(Scope& scope, std::string_view text) {
  const Type from = scope.argument_type(0);
  const Type to = scope.call.result_type;
  if (from.id == TypeId::Bpchar && to.id != TypeId::Bpchar) text = without_padding(text);
  if (from.id == TypeId::Char && !is_ascii(text)) {
    std::string& escaped = text_buffer();
    append_char_as_text(text, escaped);
    text = scope.arena.store(escaped);
  }
  if (to.id == TypeId::Char) return char_from_text(text, scope.arena);
  if (to.id == TypeId::Name) return clip_to_bytes(text, kMaxNameBytes);
  if (to.typmod < 0) return text;
  const std::size_t length = typmod_length(to.typmod);
  text = first_characters(text, length);
  return to.id == TypeId::Bpchar ? pad_to_length(text, length, scope.arena) : text;
}

std::int64_t char_to_integer(std::string_view stored) { return stored.empty() ? 0 : static_cast<std::int8_t>(stored[0]); }

std::string integer_to_char(std::int64_t number) {
  if (number < INT8_MIN || number > INT8_MAX) throw SqlError(SqlState::NumericOutOfRange, "\"char\" out of range");
  return std::string(number == 0 ? 0 : 1, static_cast<char>(number));
}

constexpr Cast between(Type from, Type to, CastContext context = CastContext::Implicit) {
  return {from, to, context, Immutable, vectorise<convert_string>};
}

constexpr Cast kCasts[] = {
    between(Text, Varchar),
    between(Text, Bpchar),
    between(Text, Name),
    between(Text, Char, CastContext::Assignment),
    {Varchar, Text, CastContext::Implicit, Immutable, relabel},
    between(Varchar, Varchar),
    between(Varchar, Bpchar),
    between(Varchar, Name),
    between(Varchar, Char, CastContext::Assignment),
    between(Bpchar, Text),
    between(Bpchar, Varchar),
    between(Bpchar, Bpchar),
    between(Bpchar, Name),
    between(Bpchar, Char, CastContext::Assignment),
    {Name, Text, CastContext::Implicit, Immutable, relabel},
    between(Name, Varchar, CastContext::Assignment),
    between(Name, Bpchar, CastContext::Assignment),
    between(Char, Text),
    between(Char, Varchar, CastContext::Assignment),
    between(Char, Bpchar, CastContext::Assignment),
    {Char, Int4, CastContext::Explicit, Immutable, vectorise<char_to_integer>},
    {Int4, Char, CastContext::Explicit, Immutable, vectorise<integer_to_char>},
    {NodeTree, Text, CastContext::Implicit, Immutable, relabel},
};

}  // namespace

Family string_cast_family() { return {"Casts between strings", {}, kCasts}; }

}  // namespace sluice
