#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

#include "core/error.h"
#include "core/json/jsonb.h"

namespace sluice {

inline constexpr Type kJsonb = types::Jsonb;  // since Jsonb names the class

// Functions that json and jsonb share are templates over their Document: JsonText or Jsonb.
template <class Document>
inline constexpr bool kIsJsonb = std::is_same_v<Document, Jsonb>;

// A document whose strings are about to be decoded. The json type takes escapes, such as \u0000, that text cannot hold.
template <class Document>
Document open_document(std::string_view bytes) {
  if (!kIsJsonb<Document> && bytes.find("\\u") != std::string_view::npos) validate_json(bytes, JsonEscapes::Decodable);
  return Document(bytes);
}

// The 32-bit integer that a step of a path spells.
std::optional<std::int64_t> path_index(std::string_view step);

inline SqlError invalid_json_argument(std::string_view message) {
  return {SqlState::InvalidParameterValue, "{}", message};
}

}  // namespace sluice
